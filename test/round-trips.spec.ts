import pg from 'pg';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { TaskRepository } from '#persistence';
import type { ListTasksResponse, Task } from '#protocol';
import { TaskService } from '#runtime';
import { startNetwork, type TestNetwork } from '#testing';
import probe from '../apps/agents/probe/src/main.js';
import { times } from './support/streams.js';

let network: TestNetwork;
beforeAll(async () => {
  network = await startNetwork({ apps: [probe], env: { DATABASE_POOL_SIZE: '4' } });
});
afterAll(() => network.close());

const user = async (sub: string) => ({ token: await network.token({ sub, scope: ['a2a'] }) });
const list = (caller, request = {}) => network.call<ListTasksResponse>('probe', 'ListTasks', request, caller);
const textsOf = (tasks: Task[]) => tasks.map(({ history }) => history![0]!.parts[0]!.text);

/** The database functions that `work` calls. Any other statement is held until it is done, so it cannot need one. */
async function functionsCalledBy(work: () => Promise<unknown>): Promise<string[]> {
  const called: string[] = [];
  const held: (() => void)[] = [];
  const send = Reflect.get(pg.Client.prototype, 'query') as (...args: unknown[]) => unknown;
  const spy = vi.spyOn(pg.Client.prototype, 'query').mockImplementation(function (this: pg.Client, ...args) {
    const { text = '' } = args[0] as { text?: string };
    const name = /rookery\.(commit_writes|find_tasks|list_tasks|read_logs)_/.exec(text)?.[1];
    if (name) called.push(name);
    const isConnecting = text.includes('pg_is_in_recovery');
    if (name || isConnecting) return send.apply(this, args);
    return new Promise<void>((resolve) => held.push(resolve)).then(() => send.apply(this, args));
  } as never);
  try {
    await work();
    return called;
  } finally {
    spy.mockRestore();
    for (const release of held) release();
  }
}

it('sends in two statements, and gets or lists small tasks in one', async () => {
  const ada = await user('ada');
  const { taskId } = await network.send('probe', 'First', ada);
  expect(await functionsCalledBy(() => network.send('probe', 'Second', ada))).toEqual([
    'commit_writes',
    'commit_writes',
  ]);
  expect(await functionsCalledBy(() => network.getTask('probe', taskId!, ada))).toEqual(['find_tasks']);
  expect(await functionsCalledBy(() => list(ada, { includeArtifacts: true }))).toEqual(['list_tasks']);
});

it('reads a longer log in a second statement, and a large one in statements of its own', async () => {
  const bob = await user('bob');
  const text = 'Line\n\u2028 1 é'.repeat(4000);
  const { taskId } = await network.send('probe', text, bob);
  const get = async () => expect((await network.getTask('probe', taskId!, bob)).text).toBe(text);
  expect(await functionsCalledBy(get)).toEqual(['find_tasks', 'read_logs']);
  const listAll = async () => expect(textsOf((await list(bob)).tasks)).toEqual([text]);
  expect(await functionsCalledBy(listAll)).toEqual(['list_tasks', 'read_logs']);

  const large = await network.send('probe', text.repeat(10), bob);
  const query = vi.spyOn(network.database, 'query');
  onTestFinished(() => query.mockRestore());
  expect((await network.getTask('probe', large.taskId!, bob)).text).toBe(large.text);
  expect(query.mock.calls.filter(([sql]) => sql.includes('read_logs'))).toEqual([]);
});

it("gives each of the users who share a statement their own tasks, and nobody else's", async () => {
  const users = await times(8, (n) => user(`user-${n}`));
  const sent = await times(8, (n) => network.send('probe', `Of ${n}`, { ...users[n], contextId: 'same' }));
  const service = network.app('probe').nest.get(TaskService);
  const callers = await network.database.query<object>(
    `SELECT tenant, issuer, subject FROM rookery.tasks WHERE context_id = 'same' ORDER BY subject`,
  );
  const contexts = callers.map((who) => ({ agent: 'probe', caller: { ...who, scopes: [], actors: [] } }) as never);
  const called = await functionsCalledBy(() =>
    times(8, async (n) => {
      const [own, others, all, inContext] = await Promise.all([
        service.get(contexts[n]!, { id: sent[n]!.taskId! }),
        service.get(contexts[n]!, { id: sent[(n + 1) % 8]!.taskId! }).catch(String),
        service.list(contexts[n]!, {}),
        service.list(contexts[n]!, { contextId: 'same' }),
      ]);
      expect(textsOf([own, ...all.tasks, ...inContext.tasks])).toEqual([`Of ${n}`, `Of ${n}`, `Of ${n}`]);
      expect(others).toMatch(/not found/i);
    }),
  );
  expect(called.length).toBeLessThanOrEqual(16);
});

it('lists the same pages whether a list shares a statement or has too many tasks to look at', async () => {
  const eve = await user('eve');
  const { taskId } = await network.send('probe', 'Hello', eve);
  const copy = (from: number, to: number) =>
    network.database.query(
      `WITH copies AS (
         INSERT INTO rookery.tasks SELECT (jsonb_populate_record(t, jsonb_build_object(
           'id', gen_random_uuid(), 'context_id', 'c' || n % 2, 'hidden', n % 7 = 0 AND n < 100,
           'state', CASE WHEN n % 5 = 0 THEN 'failed' ELSE 'completed' END,
           'updated_at', '2020-01-01Z'::timestamptz + n / 3 * interval '1 s'))).*
         FROM rookery.tasks t, generate_series($2::integer, $3) n WHERE id = $1 RETURNING id
       )
       INSERT INTO rookery.task_events
       SELECT id, seq, type, NULL, body FROM copies, rookery.task_events WHERE task_id = $1`,
      [taskId, from, to],
    );
  const tasks = network.app('probe').nest.get(TaskRepository);
  const visibility = (await tasks.find(taskId!))!;
  const since = '2020-01-01T00:00:10Z';
  const filters = [
    [{}, {}],
    [{ contextId: 'c1' }, { contextId: 'c1' }],
    [{ contextId: 'none' }, { contextId: 'none' }],
    [{ status: 'TASK_STATE_FAILED' }, { state: 'failed' }],
    [
      { statusTimestampAfter: since, contextId: 'c0' },
      { updatedSince: new Date(since), contextId: 'c0' },
    ],
    [{ statusTimestampAfter: since }, { updatedSince: new Date(since) }],
  ];
  for (const [from, to] of [
    [1, 40],
    [41, 2100],
    [2101, 10_200],
  ]) {
    await copy(from!, to!);
    for (const [request, filter] of filters) {
      const first = await list(eve, { ...request, pageSize: 10 });
      const second =
        first.nextPageToken && (await list(eve, { ...request, pageSize: 10, pageToken: first.nextPageToken }));
      const listed = [...first.tasks, ...(second ? second.tasks : [])];
      expect(listed.map(({ id }) => id)).toEqual((await tasks.list(visibility, filter!, 20)).map(({ id }) => id));
      expect(first.totalSize).toBe(await tasks.count(visibility, filter!, 10_000));
    }
  }
});
