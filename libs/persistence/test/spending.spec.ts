import { randomUUID } from 'node:crypto';
import { eventually, startTestPostgres } from 'rookery/testing';
import { expect, it } from 'vitest';
import { Database } from '../src/database/database.js';
import { SpendingRepository } from '../src/usage/spending.repository.js';

it('keeps settled usage through a crash of the database', async () => {
  const postgres = await startTestPostgres();
  const database = await Database.open({ DATABASE_URL: postgres.url, DATABASE_POOL_SIZE: 1, CONNECT_TIMEOUT: 5000 });
  try {
    // So that nothing is written in the background.
    await database.query(`ALTER SYSTEM SET wal_writer_delay = '10s'`);
    await database.query('SELECT pg_reload_conf()');
    const spending = new SpendingRepository(database);
    const payer = { tenant: 't', issuer: '', subject: 'u', agent: 'a' };
    for (const model of ['first', 'last'])
      await spending.settle(randomUUID(), payer, { model, inputTokens: 1, outputTokens: 1 });
    await postgres.stop('immediate');
    await postgres.start();
    expect(await eventually(() => database.query('SELECT FROM rookery.model_usage'))).toHaveLength(2);
  } finally {
    await database.close();
    await postgres.drop();
  }
});
