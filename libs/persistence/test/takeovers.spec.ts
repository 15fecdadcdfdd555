import { createTestDatabase } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { Database } from '../src/database/database.js';
import { ANY_GROUP_SIZE, TakeoverRepository } from '../src/tasks/takeover.repository.js';

const LEASE_MS = 10_000;

let store, database;
beforeAll(async () => {
  store = await createTestDatabase();
  database = await Database.open({ DATABASE_URL: store.url, DATABASE_POOL_SIZE: 1, CONNECT_TIMEOUT: 5000 });
});
beforeEach(() => database.query('DELETE FROM rookery.tasks'));
afterAll(async () => {
  await database.close();
  await store.drop();
});

/** With `ranMs`, they are suspects with a probation of 2 s, whose lease was last renewed so long after they resumed. */
const hold = (skill, count, { replica = 'one', ranMs, expiresInMs = -1000 } = {}) =>
  database.query(
    `INSERT INTO rookery.tasks (id, skill, worker, lease_until, group_size, probation_ms, resumed_at, state, agent, tenant,
       subject, context_id, trace_id, hidden, owner, issuer, actor, seq, size, fence, attempts, created_at, updated_at)
     SELECT gen_random_uuid(), $1, $3::text || '/' || n, until, CASE WHEN $4::integer IS NOT NULL THEN 500 END, 2000,
       until - ($4 + ${LEASE_MS}) * interval '1 ms', 'working', 'a', 't', 'u', n, n, false, gen_random_uuid(), '', '', 1, 1, 1, 1,
       now(), now()
     FROM generate_series(1, $2) n, LATERAL (SELECT now() + $5 * interval '1 ms' AS until) lease`,
    [skill, count, replica, ranMs, expiresInMs],
  );

/** For each skill whose tasks were queued: their group size, probation and crashes. */
async function verdicts(dead) {
  await new TakeoverRepository(database).requeueExpired(['a'], new Date(), LEASE_MS, [], dead);
  const rows = await database.query(
    'SELECT DISTINCT skill, group_size, probation_ms, crashes FROM rookery.tasks WHERE worker IS NULL',
  );
  return Object.fromEntries(rows.map(({ skill, ...verdict }) => [skill, Object.values(verdict)]));
}

it('resumes all at once after a first crash, and blames only a task that was alone on its replica', async () => {
  await hold('together', 50);
  await hold('alone', 1, { replica: 'two' });
  expect(await verdicts()).toEqual({ together: [ANY_GROUP_SIZE, 2000, 0], alone: [ANY_GROUP_SIZE, 2000, 1] });
});

it('divides those on probation, and not those that were cleared or new', async () => {
  await hold('probation', 95, { ranMs: 0 });
  await hold('cleared', 5, { ranMs: 3000 });
  await hold('new', 5);
  const bystander = [ANY_GROUP_SIZE, 2000, 0];
  expect(await verdicts()).toEqual({ probation: [10, 2000, 0], cleared: bystander, new: bystander });
});

it('blames the one task on probation, whatever else was running', async () => {
  await hold('probation', 1, { ranMs: 0 });
  await hold('new', 5);
  expect(await verdicts()).toEqual({ probation: [1, 2000, 1], new: [ANY_GROUP_SIZE, 2000, 0] });
});

it('lengthens the probation when a crash comes after it', async () => {
  await hold('cleared', 5, { ranMs: 30_000 });
  expect(await verdicts()).toEqual({ cleared: [500, 65_000, 0] });
});

it("waits for a dead replica's last lease, but not for a live one's", async () => {
  await hold('dead', 1);
  await hold('dead', 1, { expiresInMs: 3500 });
  await hold('dropped', 1, { replica: 'two' });
  await hold('renewed', 1, { replica: 'two', expiresInMs: LEASE_MS });
  expect(Object.keys(await verdicts())).toEqual(['dropped']);
});

it('judges a dead replica before its leases expire, unless it has renewed one since', async () => {
  await hold('dead', 1, { expiresInMs: 5000, ranMs: 0 });
  await hold('silent', 1, { replica: 'two', expiresInMs: 5000 });
  await hold('renewed', 1, { replica: 'two', expiresInMs: LEASE_MS });
  await hold('present', 1, { replica: 'three', expiresInMs: 5000 });
  const silentSince = new Date(Date.now() - 4000);
  const dead = ['one', 'two'].map((replica) => ({ replica, leaseMs: LEASE_MS, silentSince }));
  expect(await verdicts(dead)).toEqual({ dead: [1, 2000, 1] });
});
