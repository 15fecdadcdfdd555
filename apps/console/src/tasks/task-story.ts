import type { AuditEntry, Call, Page, Run, Step, TaskDetail, TaskSummary } from '#api';
import { api, ApiError, ifVisible } from '../api/http.js';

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
  /** Only the user who began a run can answer, cancel or retry it. */
  isOwn: boolean;
  work: Work[];
  audit?: Page<AuditEntry>;
}

export async function loadStory(id: string, signal: AbortSignal): Promise<TaskStory> {
  const [own, detail] = await Promise.all([
    ifVisible<Run>(`runs/${id}`, { signal }),
    ifVisible<TaskDetail>(`tasks/${id}`, { signal }),
  ]);
  const task = detail ?? (own && { ...own, steps: undefined, agent: 'orchestrator' });
  if (!task) throw new ApiError(404, 'There is no such task, or it is not yours to see.');
  const run = own ?? detail?.run;
  const [audit, trace] = await Promise.all([
    ifVisible<Page<AuditEntry>>('audit', { query: { taskId: id, limit: 200 }, signal }),
    detail && api<Page<TaskSummary>>('tasks', { query: { traceId: task.traceId, limit: 500 }, signal }),
  ]);
  const calls = await peerCalls(id, trace?.items ?? [], signal);
  // The two were read at different moments, and the page must not contradict itself.
  const { state, updatedAt } = run ?? task;
  return {
    task: { ...task, state, updatedAt },
    run,
    isOwn: own !== undefined,
    work: workOf(run?.steps ?? detail?.calls ?? [], calls),
    audit,
  };
}

/** The calls of the trace's other tasks, by task. Only agents that called someone are read. */
async function peerCalls(id: string, trace: TaskSummary[], signal: AbortSignal): Promise<Map<string, Call[]>> {
  const actors = new Set(trace.map(({ actor }) => actor));
  const callers = trace
    .filter((task) => task.id !== id && task.actor && actors.has(task.agent))
    .slice(-MOST_CHILDREN_READ);
  const details = await Promise.all(callers.map((task) => api<TaskDetail>(`tasks/${task.id}`, { signal })));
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
