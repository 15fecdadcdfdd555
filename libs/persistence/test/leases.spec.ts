import { randomUUID } from 'node:crypto';
import { createTestDatabase } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { Database } from '../src/database/database.js';
import { LeaseRepository } from '../src/tasks/lease.repository.js';
import { QueueRepository } from '../src/tasks/queue.repository.js';

const RUNNING = 1000;

let store, database, leases, held;

const insert = (count, state, worker) =>
  database.query(
    `INSERT INTO rookery.tasks (id, state, worker, lease_until, agent, skill, tenant, subject, context_id, trace_id, hidden,
                                owner, issuer, actor, seq, size, fence, attempts, created_at, updated_at)
     SELECT gen_random_uuid(), $2, $3, CASE WHEN $3::text IS NOT NULL THEN now() END, 'a', 's', 't', 'u', n, n, false,
            gen_random_uuid(), '', '', 1, 1, 1, 1, now(), now()
     FROM generate_series(1, $1) n RETURNING id, fence`,
    [count, state, worker],
  );

// The statistics are from a quiet hour, and say that nothing runs.
beforeAll(async () => {
  store = await createTestDatabase();
  database = await Database.open({ DATABASE_URL: store.url, DATABASE_POOL_SIZE: 1, CONNECT_TIMEOUT: 5000 });
  leases = new LeaseRepository(database);
  await database.query('ALTER TABLE rookery.tasks SET (autovacuum_enabled = false)');
  await insert(20_000, 'completed', null);
  await database.query('ANALYZE rookery.tasks');
  held = await insert(RUNNING, 'working', 'replica');
});
afterAll(async () => {
  await database.close();
  await store.drop();
});

/** How the last statement of `work` is carried out. */
async function planOf(work) {
  const query = vi.spyOn(database, 'query');
  await work();
  const [sql, values] = query.mock.lastCall;
  const [explained] = await database.query(`EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${sql}`, values);
  return explained['QUERY PLAN'][0].Plan;
}

async function rowsSeen(work) {
  const rowsOf = (node) =>
    (node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0) + (node['Rows Removed by Join Filter'] ?? 0)) *
      node['Actual Loops'] +
    (node.Plans ?? []).reduce((sum, child) => sum + rowsOf(child), 0);
  return rowsOf(await planOf(work));
}

it("claims and counts without reading finished tasks, or another user's backlog", async () => {
  const queue = new QueueRepository(database);
  const [flooder, other] = [randomUUID(), randomUUID()];
  const enqueue = (owner, tasks) =>
    database.query('UPDATE rookery.tasks SET owner = $1, lease_until = now() WHERE id = ANY ($2)', [
      owner,
      tasks.map(({ id }) => id),
    ]);
  await enqueue(flooder, await insert(5000, 'submitted', null));
  await enqueue(other, await insert(3, 'submitted', null));

  const filter = { logFormat: 1, except: { skills: [], versionRanges: [] } };
  const claim = () => queue.claim('a', { worker: 'other', leaseMs: 1000 }, new Map([[other, 1]]), filter);
  expect(await queue.survey(['a'], 10)).toMatchObject([
    { owner: flooder, count: 10 },
    { owner: other, count: 3 },
  ]);
  expect(await claim()).toMatchObject([{ owner: other }]);
  for (const work of [() => queue.survey(['a'], 10), claim]) {
    const plan = await planOf(work);
    expect(plan['Shared Hit Blocks'] + plan['Shared Read Blocks']).toBeLessThan(80);
  }
});

it('renews many leases in linear time', async () => {
  expect(await rowsSeen(() => leases.renew(held, 10_000, 'wait'))).toBeLessThan(15 * RUNNING);
});

it.each(['wait', 'skip'])('renews only the leases of the newest runs (%s)', async (lockedRows) => {
  const [mine, taken] = held;
  const renewed = await leases.renew([{ ...taken, fence: 0 }, { ...mine, fence: 0 }, mine], 10_000, lockedRows);
  expect([...renewed]).toEqual([[mine.id, 'working']]);
});
