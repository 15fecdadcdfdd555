import { TakeoverRepository } from '#persistence';
import type { Task } from '#protocol';
import { eventually } from '#testing';
import type { Lab } from '../lab.js';
import { ensure, medianMs } from '../probes.js';
import type { Scenario } from '../scenario.js';

const LEASE_MS = 10_000;
const BATCH = 50_000;

/** Copies a real task with its log and audit rows. All have its owner and agent, which is the hardest case. */
const COPY = `
  WITH copy AS MATERIALIZED (
    SELECT uuidv7() AS id, uuidv7()::text AS context_id, md5(random()::text) AS trace_id, clock_timestamp()::timestamptz(3) AS at
    FROM generate_series(1, $2)
  ),
  events AS (
    INSERT INTO rookery.task_events
    SELECT copy.id, seq, type, CASE WHEN message_key IS NOT NULL THEN gen_random_uuid() END, body
    FROM copy, rookery.task_events WHERE task_id = $1 ORDER BY 1, 2
  ),
  artifacts AS (
    INSERT INTO rookery.artifacts SELECT copy.id, seq, artifact_id, body FROM copy, rookery.artifacts WHERE task_id = $1
  ),
  audit AS (
    INSERT INTO rookery.audit_logs (action, tenant, issuer, subject, agent, task_id, trace_id, detail)
    SELECT action, tenant, issuer, subject, agent, copy.id, copy.trace_id, detail
    FROM copy, rookery.audit_logs a WHERE task_id = $1 ORDER BY copy.id, a.id
  )
  INSERT INTO rookery.tasks (id, agent, skill, context_id, state, hidden, owner, tenant, issuer, subject, actor, trace_id,
    seq, size, fence, attempts, created_at, updated_at)
  SELECT copy.id, agent, skill, copy.context_id, state, hidden, owner, tenant, issuer, subject, actor, copy.trace_id,
    seq, size, fence, attempts, at, at
  FROM copy, rookery.tasks t WHERE t.id = $1`;

async function growTo({ network: { database } }: Lab, tasks: number, original: Task): Promise<void> {
  const [row] = await database.query<{ count: number }>('SELECT count(*)::integer FROM rookery.tasks');
  for (let missing = tasks - row!.count; missing > 0; missing -= BATCH) {
    await database.dataSource.query(COPY, [original.id, Math.min(missing, BATCH)]);
  }
  await database.dataSource.query('VACUUM ANALYZE');
  await database.dataSource.query('CHECKPOINT');
  const isSealed = 'SELECT FROM rookery.audit_seals HAVING max(last_id) = (SELECT max(id) FROM rookery.audit_logs)';
  await eventually(async () => (await database.query(isSealed)).length > 0, { timeoutMs: 300_000, everyMs: 500 });
}

/** From the moment that a lease has expired and a replica looks, until the task has run to its end there. */
async function takeOver({ network }: Lab, url: string): Promise<void> {
  const { taskId } = await network.send('probe', { script: { sleepMs: 20 } }, { url, returnImmediately: true });
  await network.database.query(
    `UPDATE rookery.tasks SET worker = 'dead', fence = fence + 1, lease_until = now() WHERE id = $1 AND worker IS NOT NULL`,
    [taskId],
  );
  // A replica looks once a second. This looks for it, so that the wait is left out.
  const takeovers = new TakeoverRepository(network.database);
  await takeovers.requeueExpired(['probe'], (await takeovers.survey(['probe'])).now, LEASE_MS, []);
  await network.database.notify('queue:probe');
  await eventually(async () => (await network.getTask('probe', taskId!, { url })).state === 'completed', {
    everyMs: 1,
  });
}

export default {
  title: 'Median milliseconds with 10,000 stored tasks and with 1,000,000',
  async run(lab) {
    const { network, rookery, effort } = lab;
    const [url, api] = [await rookery.urlOf('probe'), await rookery.urlOf('orchestrator')];
    const old = (await network.send('probe', 'An old task', { url })).task!;
    const list = async (filter: object) => network.call('probe', 'ListTasks', filter, { url });
    const query = async (path: string) =>
      ensure(
        (await network.json<{ items: unknown[] }>(`/api/v1/${path}`, { url: api })).items.length > 0,
        `${path} found nothing`,
      );
    const operations: Record<string, () => Promise<unknown>> = {
      send: () => network.send('probe', 'Hello', { url }),
      get: () => network.getTask('probe', old.id, { url }),
      list: () => list({}),
      'list by context': () => list({ contextId: old.contextId }),
      'list by state': () => list({ status: 'TASK_STATE_FAILED' }),
      'tasks of all apps': () => query('tasks?agent=probe'),
      'audit, newest': () => query('audit'),
      'audit of a task': () => query(`audit?taskId=${old.id}`),
      takeover: () => takeOver(lab, url),
    };

    const rows = Object.fromEntries(Object.keys(operations).map((name) => [name, {} as Record<number, number>]));
    const [few, many] = effort.smoke ? [100, 1000] : [10_000, 1_000_000];
    for (const tasks of [few, many]) {
      await growTo(lab, tasks, old);
      for (const [name, operation] of Object.entries(operations))
        rows[name]![tasks] = await medianMs(effort.smoke ? 1 : 50, operation);
    }
    return {
      rows,
      targets: Object.entries(rows).map(([name, ms]) => ({
        name: `slowdown of ${name}`,
        value: ms[many]! / ms[few]!,
        atMost: 2,
      })),
    };
  },
} satisfies Scenario;
