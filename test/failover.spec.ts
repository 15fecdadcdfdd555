import { connect, createServer, type Socket } from 'node:net';
import pg from 'pg';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { loadSettings, serverUrls } from '#config';
import { Database, isUnavailable, poolConfig } from '#persistence';
import { eventually } from '#testing';
import { ReplicatedPostgres } from '../bench/chaos/replicated-postgres.js';
import { listen } from './support/listen.js';

let postgres: ReplicatedPostgres;

beforeAll(async () => {
  postgres = await ReplicatedPostgres.start();
  await postgres.addStandby();
});
afterAll(() => postgres.drop());

async function open(DATABASE_URL) {
  const database = await Database.open(loadSettings({ DATABASE_URL }));
  onTestFinished(() => database.close());
  return database;
}

/** One address for whichever server is the primary. After `vanish`, the connections so far hang and are never closed. */
async function movingAddress() {
  const sockets: Socket[] = [];
  const server = createServer((app) => {
    const database = connect(postgres.primary.port, '127.0.0.1');
    for (const socket of [app, database]) sockets.push(socket.on('error', () => {}));
    app.pipe(database).pipe(app);
  });
  const url = new URL(postgres.primary.url);
  url.port = String((await listen(server)).port);
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { url: url.href, vanish: () => sockets.forEach((socket) => socket.unpipe()) };
}

it('reads a list of servers as libpq does', () => {
  expect(serverUrls('postgres://u:a,b@one:1,[::1]:2,three/db?options=a,b@c')).toEqual(
    ['one:1', '[::1]:2', 'three'].map((host) => `postgres://u:a,b@${host}/db?options=a,b@c`),
  );
  expect(serverUrls('postgres:///db?host=/run/postgresql')).toEqual(['postgres:///db?host=/run/postgresql']);
});

it('passes over a standby, and says so if there is nothing else', async () => {
  const [primary, standby] = [postgres.primary, postgres.standby!].map(({ url }) => new URL(url).host);
  const pool = new pg.Pool(
    poolConfig(loadSettings({ DATABASE_URL: postgres.primary.url.replace(primary!, `${standby},${primary}`) })),
  );
  onTestFinished(() => pool.end());
  expect((await pool.query('SELECT inet_server_port() AS port')).rows).toEqual([{ port: postgres.primary.port }]);
  await expect(open(postgres.standby!.url)).rejects.toThrow('the server is a standby');
  await expect(open(postgres.standby!.url.replace(standby!, `${standby},${standby}`))).rejects.toThrow(
    `no primary was found (${standby}: the server is a standby; `,
  );
});

it('follows a promotion, by a list of servers and by an address that moves', async () => {
  const address = await movingAddress();
  const [listed, moving] = [await open(postgres.url), await open(address.url)];
  expect([listed.migrated > 0, moving.migrated]).toEqual([true, 0]);
  const heard = new Set<string>();
  listed.listen('news', (news) => heard.add(`listed ${news}`));
  moving.listen('news', (news) => heard.add(`moving ${news}`));
  const bothHear = (news) =>
    eventually(async () => {
      await listed.notify('news', news);
      return heard.has(`listed ${news}`) && heard.has(`moving ${news}`);
    });
  await bothHear('before');
  await moving.query('CREATE TABLE acknowledged AS SELECT 1 AS n');

  address.vanish();
  const hanging = moving.query('SELECT 1').catch((error) => error);
  await postgres.failOver();

  await bothHear('after');
  const error = await hanging;
  expect([error.message, isUnavailable(error)]).toEqual(['Connection terminated unexpectedly', true]);
  for (const database of [listed, moving]) {
    await database.ping();
    expect(await database.query('SELECT n FROM acknowledged')).toEqual([{ n: 1 }]);
  }
});
