import type { Part, TaskDetail, TaskSummary } from '#api';
import { count } from '#config';
import { path, type Query, type RookeryClient, RookeryError } from '#rest-client';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples, moment, parsedBy } from '../options.js';
import { RunFollower } from '../runs/run-follower.js';
import { followAndReport, type RunOptions, startAndReport } from '../runs/run-report.js';
import { printList, printResult, table } from '../terminal/output.js';
import { headline } from './history.js';

type ListOptions = ConnectionOptions & Record<'context' | 'trace' | 'search', string | undefined> & { limit: number };

const list = clientCommand('list')
  .description('list the tasks of all apps, newest first')
  .option('--search <words>', "a task's id, or words of a run's request, skills or user")
  .option('--calls <name>', 'only runs that used this agent or skill')
  .option('--agent <name>', "only this agent's")
  .option('--skill <id>', "only this skill's")
  .option('--state <state>', 'only those in this state, such as failed or input-required')
  .option('--owner <subject>', "only this user's")
  .option('--context <id>', 'only those of this conversation')
  .option('--trace <id>', 'only those of this trace')
  .option('--since <time>', 'only newer ones: a duration such as 2h, a date or an ISO time', parsedBy(moment))
  .option('--limit <count>', 'the most to list', parsedBy(count), 20)
  .action(async ({ url, json, limit, context, trace, search, ...filter }: ListOptions) => {
    const query: Query = { ...filter, q: search, contextId: context, traceId: trace, limit: Math.min(limit, 500) };
    printList(
      await (await connect({ url })).list<TaskSummary>('/tasks', query, limit),
      ({ id, createdAt, agent, skill, state, owner, request }) => ({
        id,
        created: createdAt.replace(/\.\d+/, ''),
        agent,
        skill,
        state,
        owner,
        request: headline(request),
      }),
      { json, empty: 'There is no task that matches.' },
    );
  });

const show = clientCommand('show')
  .description("show a task's messages, steps, calls and artifacts")
  .argument('<id>')
  .action(async (id: string, options: ConnectionOptions) => {
    const task = await (await connect(options)).get<TaskDetail>(path`/tasks/${id}`);
    printResult(task, describe(task), options);
  });

const watch = clientCommand('watch')
  .description('follow one of your runs to its answer; Ctrl-C leaves it running')
  .argument('<id>')
  .action(async (id: string, options: ConnectionOptions) =>
    followAndReport(new RunFollower(await connect(options), id, true), options),
  );

const cancel = clientCommand('cancel')
  .description('cancel one of your runs and its steps, or as an admin or operator any task')
  .argument('<id>')
  .action(async (id: string, options: ConnectionOptions) => {
    const api = await connect(options);
    printResult(
      await ((await isOthers(api, id)) ? api.tasks.cancel(id) : api.runs.cancel(id)),
      `Canceled ${id}.`,
      options,
    );
  });

const retry = clientCommand('retry')
  .description('start a new run from the unfinished steps of a failed one; as an admin or operator, of anyone’s')
  .argument('<id>')
  .option('--force', 'also repeat a step that may have acted and is not safe to repeat')
  .option('--no-wait', "print the new run's id and leave it running")
  .action(async (id: string, options: ConnectionOptions & RunOptions & { force?: boolean }) => {
    const [api, body] = [await connect(options), { force: options.force }];
    if (!(await isOthers(api, id))) return startAndReport(api, path`/runs/${id}/retry`, body, options);
    const task = await api.tasks.retry(id, body);
    printResult(task, `${task.id} retries it, as ${task.owner}.`, options);
  });

/** Whether the task is one that the caller may see, and is not their own run. */
async function isOthers(api: RookeryClient, id: string): Promise<boolean> {
  const sees = (read: Promise<unknown>) =>
    read.then(
      () => true,
      (error: unknown) => {
        if (error instanceof RookeryError && [400, 403, 404].includes(error.status)) return false;
        throw error;
      },
    );
  return !(await sees(api.runs.get(id))) && sees(api.tasks.get(id));
}

const undo = clientCommand('undo')
  .description('run again the undos of a task that were given up on')
  .argument('<id>')
  .action(async (id: string, options: ConnectionOptions) => {
    await (await connect(options)).request('POST', path`/tasks/${id}/undo`);
    printResult({ id, undo: 'running' }, `The undos of ${id} are being tried again.`, options);
  });

export const tasks = new CommandGroup('tasks', [list, show, watch, cancel, retry, undo])
  .description('list, inspect, cancel and retry tasks')
  .addHelpText('after', examples('tasks', 'tasks --state failed --since 2h --json', 'tasks show ID'));

function describe({ history = [], calls, artifacts = [], ...task }: TaskDetail): string {
  const facts = table([
    ['Task', task.id],
    ['Skill', `${task.agent}/${task.skill}`],
    ['State', task.state],
    ['Owner', task.owner],
    ['Created', task.createdAt],
    ['Context', task.contextId],
    ['Trace', task.traceId],
    ...Object.entries({
      Root: task.rootId,
      'Retry of': task.retryOf,
      'Retried by': task.retriedBy,
      Error: task.error?.code,
      Withheld: task.withheld?.join(', '),
    }).filter(([, value]) => value),
  ]);
  const steps = calls.map(({ id, agent, skill, state, attempts, error }) => [
    id,
    agent,
    skill,
    state,
    attempts,
    error?.message,
  ]);
  const recorded = task.steps
    .filter(({ kind }) => kind !== 'call')
    .map(({ key, kind, state, startedAt, endedAt, error }) => [key, kind, state, startedAt, endedAt, error?.code]);
  return [
    facts,
    ...history.map(({ role, parts }) => `${role === 'ROLE_USER' ? 'User' : 'Agent'}:\n${textOf(parts)}`),
    ...(steps.length > 0 ? [table([['STEP', 'AGENT', 'SKILL', 'STATE', 'ATTEMPTS', 'ERROR'], ...steps])] : []),
    ...(recorded.length > 0 ? [table([['KEY', 'KIND', 'STATE', 'STARTED', 'ENDED', 'ERROR'], ...recorded])] : []),
    ...artifacts.map(({ artifactId, parts }) => `Artifact ${artifactId}:\n${textOf(parts)}`),
  ].join('\n\n');
}

function textOf(parts: readonly Part[]): string {
  const texts = parts.map(({ text, data, filename, mediaType }) => {
    return text ?? `\n${data === undefined ? `[${filename ?? mediaType ?? 'a file'}]` : JSON.stringify(data)}\n`;
  });
  return texts.join('').trim().replace(/^/gm, '  ');
}
