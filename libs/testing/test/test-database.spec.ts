import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { createTestDatabase } from '../src/test-database.js';

async function query(url: string, sql: string): Promise<unknown[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows as unknown[];
}

it('gives each caller an empty, durable UTF-8 database', async () => {
  const [first, second] = await Promise.all([createTestDatabase(), createTestDatabase()]);
  onTestFinished(second.drop);
  await query(first.url, 'CREATE TABLE birds ()');

  const sql = `SELECT to_regclass('birds') AS birds, current_setting('fsync') AS fsync,
    current_setting('synchronous_commit') AS commit, current_setting('server_encoding') AS encoding`;
  expect(await query(second.url, sql)).toEqual([{ birds: null, fsync: 'on', commit: 'on', encoding: 'UTF8' }]);

  await first.drop();
  await expect(query(first.url, 'SELECT 1')).rejects.toThrow('does not exist');
});
