import { createTestDatabase, type TestDatabase } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { Database } from '../src/database/database.js';
import { type TaskSearch, TaskSearchRepository } from '../src/operations/task-search.repository.js';

const ROWS = 20_000;
const START = Date.parse('2026-01-01T00:00:00Z');

let store: TestDatabase;
let database: Database;

const idOf = (row: number) => (START + row).toString(16).padStart(12, '0').padEnd(32, '0');

async function blocksReadBy(sql: string, values?: unknown[]) {
  type Explained = { 'QUERY PLAN': [{ Plan: { 'Shared Hit Blocks': number; 'Shared Read Blocks': number } }] };
  const [explained] = await database.query<Explained>(`EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${sql}`, values);
  const { Plan: plan } = explained!['QUERY PLAN'][0];
  return plan['Shared Hit Blocks'] + plan['Shared Read Blocks'];
}

// Nearly all alike, with the exceptions oldest: the worst case for a walk back from the newest.
beforeAll(async () => {
  store = await createTestDatabase();
  database = await Database.open({ DATABASE_URL: store.url, DATABASE_POOL_SIZE: 1, CONNECT_TIMEOUT: 5000 });
  await database.query(`
    INSERT INTO rookery.tasks (id, agent, skill, state, tenant, subject, context_id, trace_id, hidden, owner, issuer,
                               actor, seq, size, fence, attempts, created_at, updated_at)
    SELECT rpad(lpad(to_hex(${START} + n), 12, '0'), 32, '0')::uuid,
           CASE n WHEN 1 THEN 'rare' ELSE 'echo' END, CASE n WHEN 2 THEN 'rare' ELSE 'echo' END,
           CASE n WHEN 3 THEN 'failed' ELSE 'completed' END, CASE n WHEN 4 THEN 'rare' ELSE 'default' END,
           CASE n WHEN 5 THEN 'rare' ELSE 'ann' END, n, n, n = 6, gen_random_uuid(), '', '', 1, 1, 1, 1, now(), now()
    FROM generate_series(1, ${ROWS}) n`);
  await database.query(
    `UPDATE rookery.tasks SET state = 'working', lease_until = now(), subject = 'rare', skill = 'rare' WHERE trace_id = '8'`,
  );
  await database.query('ANALYZE rookery.tasks');
});

afterAll(async () => {
  await database.close();
  await store.drop();
});

it.each<[TaskSearch, number[]]>([
  [{}, [ROWS, ROWS - 1, ROWS - 2]],
  [{ tenant: 'default' }, [ROWS, ROWS - 1, ROWS - 2]],
  [{ tenant: 'default', before: idOf(7) }, [5, 3, 2]],
  [{ tenant: 'default', since: new Date(START + ROWS) }, [ROWS]],
  [{ tenant: 'default', agent: 'rare' }, [1]],
  [{ agent: 'echo', state: 'completed', before: idOf(5) }, [4, 2]],
  [{ agent: 'nobody' }, []],
  [{ skill: 'rare' }, [8, 2]],
  [{ tenant: 'default', state: 'failed' }, [3]],
  [{ tenant: 'default', state: 'working' }, [8]],
  [{ state: 'submitted' }, []],
  [{ before: idOf(10) }, [9, 8, 7]],
  [{ tenant: 'rare' }, [4]],
  [{ tenant: 'default', subject: 'rare' }, [8, 5]],
  [{ tenant: 'default', traceId: '9' }, [9]],
  [{ tenant: 'default', contextId: '9' }, [9]],
])('finds %j without reading the table through', async (search, rows) => {
  const query = vi.spyOn(database, 'query');
  const found = await new TaskSearchRepository(database).search(search, 3);
  expect(found.map(({ traceId }) => Number(traceId))).toEqual(rows);

  const [sql, values] = query.mock.lastCall!;
  expect(await blocksReadBy(sql, values)).toBeLessThan(60);
});

it("finds a trace's tasks in the dashboards' view without reading the table through", async () => {
  expect(await blocksReadBy(`SELECT * FROM rookery.task_overview WHERE trace_id = '9'`)).toBeLessThan(60);
});
