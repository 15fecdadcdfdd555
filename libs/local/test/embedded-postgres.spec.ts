import { statSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { freePorts } from '../src/ports.js';
import { EmbeddedPostgres } from '../src/postgres/embedded-postgres.js';

let privateFolder: string;
let postgres: EmbeddedPostgres;

async function query(sql: string, url = postgres.url): Promise<unknown[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows as unknown[];
}

beforeAll(async () => {
  privateFolder = await mkdtemp(join(tmpdir(), 'rookery 测试 '));
  postgres = await EmbeddedPostgres.open({ folder: join(privateFolder, 'postgres'), port: (await freePorts(1))[0] });
  await query(`CREATE TABLE birds AS SELECT 'rook' AS name`);
});

afterAll(async () => {
  await postgres.close();
  await rm(privateFolder, { recursive: true });
});

it('runs under a folder that only its owner may enter, and leaves it so', () => {
  expect(statSync(privateFolder).mode & 0o777).toBe(0o700);
});

it('refuses a wrong password', async () => {
  await expect(query('SELECT 1', postgres.url.replace(/:\w+@/, ':guess@'))).rejects.toThrow('authentication failed');
});

it('keeps committed data through a crash', async () => {
  await postgres.stop('immediate');
  await expect(query('SELECT 1')).rejects.toThrow('ECONNREFUSED');
  await postgres.start();
  expect(await query('SELECT name FROM birds')).toEqual([{ name: 'rook' }]);
});

it('starts although a stale lock file names a process that is alive', async () => {
  const lockFile = join(privateFolder, 'postgres/data/postmaster.pid');
  const lock = await readFile(lockFile, 'utf8');
  await postgres.stop();
  await writeFile(lockFile, lock.replace(/^\d+/, String(process.ppid)));
  await postgres.start();
  expect(await query('SELECT name FROM birds')).toHaveLength(1);
});

it('comes back by itself after it is killed, when it is kept running', async () => {
  const problems: string[] = [];
  postgres.keepRunning((problem) => problems.push(problem));
  process.kill(parseInt(await readFile(join(privateFolder, 'postgres/data/postmaster.pid'), 'utf8')), 'SIGKILL');
  await expect.poll(() => problems[0], { timeout: 30_000 }).toContain('Starting it again');
  await expect.poll(() => query('SELECT name FROM birds'), { timeout: 30_000 }).toHaveLength(1);
});
