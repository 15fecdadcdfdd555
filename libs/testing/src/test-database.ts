import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { EmbeddedPostgres, freePorts } from '#local';

export interface TestDatabase {
  readonly url: string;
  readonly drop: () => Promise<void>;
}

export interface TestPostgres extends TestDatabase {
  /** `immediate` is a crash. */
  readonly stop: (mode?: 'fast' | 'immediate') => Promise<void>;
  readonly start: () => Promise<void>;
}

/** A server of the test's own, which it may stop and start again at the same URL. */
export async function startTestPostgres(): Promise<TestPostgres> {
  const folder = await mkdtemp(join(tmpdir(), 'rookery-postgres-'));
  const [port] = await freePorts(1);
  const postgres = await EmbeddedPostgres.open({ folder, port });
  return {
    url: postgres.url,
    stop: (mode) => postgres.stop(mode),
    start: () => postgres.start(),
    drop: async () => {
      await postgres.stop('immediate');
      await postgres.close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** An empty database: on the server that `TEST_DATABASE_URL` names, or else on a new embedded one. */
export async function createTestDatabase(): Promise<TestDatabase> {
  const server = process.env.TEST_DATABASE_URL;
  if (!server) return startTestPostgres();
  const name = `test_${randomBytes(8).toString('hex')}`;
  await execute(server, `CREATE DATABASE ${name}`);
  const url = new URL(server);
  url.pathname = name;
  return { url: url.href, drop: () => execute(server, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`) };
}

async function execute(url: string, sql: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    await client.query(sql);
  } finally {
    await client.end();
  }
}
