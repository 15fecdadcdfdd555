import { eventually } from '#testing';
import { ensure, medianMs } from '../probes.js';
import type { Scenario } from '../scenario.js';

const BATCH = 50_000;

/**
 * Copies a real run as lists read it: its row, its first entry, its index entry, and an audit row with a number. Five
 * share a conversation, and one in a thousand has failed. All have one owner, which is the hardest case.
 */
const COPY = `
  WITH copy AS MATERIALIZED (
    SELECT n, uuidv7() AS id, clock_timestamp()::timestamptz(3) AS at FROM generate_series($2::integer, $3) n
  ),
  events AS (
    INSERT INTO rookery.task_events SELECT copy.id, seq, type, NULL, body FROM copy, rookery.task_events WHERE task_id = $1 AND seq = 1
  ),
  tasks AS (
    INSERT INTO rookery.tasks (id, agent, skill, context_id, state, hidden, owner, tenant, issuer, subject, actor, trace_id,
      seq, size, fence, attempts, created_at, updated_at)
    SELECT copy.id, agent, skill, 'context' || n / 5, CASE n % 1000 WHEN 1 THEN 'failed' ELSE state END, hidden, owner, tenant,
      issuer, subject, actor, md5(n::text), 1, size, fence, attempts, at, at
    FROM copy, rookery.tasks t WHERE t.id = $1
  ),
  audit AS (
    INSERT INTO rookery.audit_logs (action, tenant, issuer, subject, agent, task_id, detail)
    SELECT 'order.placed', tenant, issuer, subject, 'probe', copy.id, '{"number":"N' || n || '"}' FROM copy, rookery.tasks t WHERE t.id = $1
  )
  INSERT INTO rookery.run_index
  SELECT copy.id, terms || ARRAY['word:n' || n, CASE n % 2 WHEN 0 THEN 'word:even' ELSE 'word:odd' END], skills
  FROM copy, rookery.run_index r WHERE r.id = $1`;

export default {
  title: 'Median milliseconds of each list and search, with 1,000,000 stored runs',
  async run({ network, rookery, effort }) {
    const [, url] = [await rookery.urlOf('probe'), await rookery.urlOf('orchestrator')];
    const get = (path: string) => network.json<{ items?: unknown[]; runs?: unknown[] }>(`/api/v1/${path}`, { url });
    const body = { skill: 'probe', text: 'Please send the invoice for my order' };
    const { taskId } = await network.json<{ taskId: string }>('/api/v1/ask', { url, body });
    await eventually(async () => (await get('runs?calls=probe')).items?.length === 1, { timeoutMs: 60_000 });

    const { dataSource } = network.database;
    const stored = effort.smoke ? 1000 : 1_000_000;
    for (let first = 1; first <= stored; first += BATCH)
      await dataSource.query(COPY, [taskId, first, Math.min(stored, first + BATCH - 1)]);
    await dataSource.query('VACUUM ANALYZE');
    const isIndexed = 'SELECT FROM rookery.run_index_cursor WHERE audit_id = (SELECT max(id) FROM rookery.audit_logs)';
    await eventually(async () => (await network.database.query(isIndexed)).length > 0, {
      timeoutMs: 300_000,
      everyMs: 500,
    });

    const searches = [
      '',
      `q=${taskId}`,
      'q=invoice',
      'q=invoice+n7',
      'calls=probe',
      'state=failed',
      'state=failed&q=n1',
    ];
    const finding = [
      ...searches.flatMap((search) => [`runs?${search}`, `tasks?agent=orchestrator&${search}`]),
      'tasks?q=local',
      'tasks?owner=local',
      'conversations',
      'conversations/context7',
      'audit?order=desc',
      'audit?q=n7',
      'audit?order=desc&action=task',
      'audit?order=desc&subject=local',
    ];
    const empty = [
      'runs?q=absent',
      'runs?q=even+odd',
      'tasks?q=even+odd',
      'tasks?calls=absent',
      'tasks?owner=absent',
      ...['subject', 'agent', 'action', 'tenant'].map((filter) => `audit?order=desc&${filter}=absent`),
    ];
    const rows: Record<string, { ms: number }> = {};
    for (const path of [...finding, ...empty]) {
      const ms = await medianMs(effort.smoke ? 1 : 10, async () => {
        const { items, runs } = await get(path);
        ensure((items ?? runs)!.length > 0 === finding.includes(path), `${path} found the wrong runs`);
      });
      rows[path.replace(taskId, 'ID')] = { ms };
    }
    return { rows, targets: Object.entries(rows).map(([name, { ms }]) => ({ name, value: ms, atMost: 200 })) };
  },
} satisfies Scenario;
