import type { AuditEntry, Call, Page, Run, Step, TaskDetail, TaskSummary } from '#api';
import { RookeryError } from '#rest-client';
import { ifVisible, rookery } from '../session/session.js';

const MOST_CHILDREN_READ = 25;

/** A step of the task, or a call that an agent made to a peer while it served one. */
export interface Work {
  key: string;
  step: Call;
  /** The keys of what comes before it. For a peer call, that is its caller. */
  needs: string[];
  depth: number;
}

/** All that the user may see of one task. */
export interface TaskStory {
  task: Pick<TaskSummary, 'agent' | 'state' | 'traceId' | 'createdAt' | 'updatedAt'> & Partial<TaskDetail>;
  run?: Run;
  /** Only the user who began a run can answer it. */
  isOwn: boolean;
  /** Whether the user may open any task, and not only their own runs. */
  seesAll: boolean;
  work: Work[];
  usage?: Run['usage'];
  audit?: Page<AuditEntry>;
}

export async function loadStory(id: string, options: { signal: AbortSignal }): Promise<TaskStory> {
  const [own, detail] = await Promise.all([
    ifVisible('runs', () => rookery.runs.get(id, options)),
    ifVisible('tasks', () => rookery.tasks.get(id, options)),
  ]);
  const task = detail ?? (own && { ...own, steps: undefined, agent: 'orchestrator' });
  if (!task) throw new RookeryError('There is no such task, or it is not yours to see.', 404);
  const run = own ?? detail?.run;
  const [used, audit, trace] = await Promise.all([
    detail && !own ? rookery.usage({ [run ? 'runId' : 'taskId']: id, tenant: detail.tenant }, options) : undefined,
    ifVisible('audit', () => rookery.audit.list({ taskId: id, limit: 200 }, options)),
    detail && rookery.tasks.list({ traceId: task.traceId, limit: 500 }, options),
  ]);
  const calls = await peerCalls(id, trace?.items ?? [], options);
  // The two were read at different moments, and the page must not contradict itself.
  const { state, updatedAt } = run ?? task;
  return {
    task: { ...task, state, updatedAt },
    run,
    isOwn: own !== undefined,
    seesAll: detail !== undefined,
    work: workOf(run?.steps ?? detail?.calls ?? [], calls),
    usage: used?.calls ? used : run?.usage,
    audit,
  };
}

/** The calls of the trace's other tasks, by task. Only agents that called someone are read. */
async function peerCalls(
  id: string,
  trace: TaskSummary[],
  options: { signal: AbortSignal },
): Promise<Map<string, Call[]>> {
  const actors = new Set(trace.map(({ actor }) => actor));
  const callers = trace
    .filter((task) => task.id !== id && task.actor && actors.has(task.agent))
    .slice(-MOST_CHILDREN_READ);
  const details = await Promise.all(callers.map((task) => rookery.tasks.get(task.id, options)));
  return new Map(details.map((detail) => [detail.id, detail.calls]));
}

function workOf(steps: (Call & Partial<Step>)[], calls: Map<string, Call[]>): Work[] {
  // A step that fanned out is present only as its items, so a need of it is a need of each of them.
  const members = new Map<string, string[]>();
  for (const { id, within = [] } of steps) {
    for (const name of [id, ...within]) {
      if (!members.has(name)) members.set(name, []);
      members.get(name)!.push(id);
    }
  }
  const withCalls = (work: Work): Work[] => {
    const children = new Set(work.step.attemptLog.flatMap(({ taskId }) => taskId ?? []));
    const made = [...children].flatMap((taskId) => calls.get(taskId) ?? []);
    const below = (step: Call, index: number) => ({
      key: `${work.key}>${index}`,
      step,
      needs: [work.key],
      depth: work.depth + 1,
    });
    return [work, ...made.map(below).flatMap(withCalls)];
  };
  return steps.flatMap((step) => {
    const needs = (step.needs ?? []).flatMap((need) => members.get(need) ?? []).filter((need) => need !== step.id);
    return withCalls({ key: step.id, step, needs, depth: 0 });
  });
}
