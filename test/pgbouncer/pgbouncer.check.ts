import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { StreamResponse, Task } from 'rookery';
import { createTestDatabase, eventually, startNetwork, type TestDatabase, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Database } from '#persistence';
import probe from '../../apps/agents/probe/src/main.js';
import { listen } from '../support/listen.js';
import { chunksIn, collect, messageOf, openStream, script, times, upTo } from '../support/streams.js';
import { startPgBouncer } from './pgbouncer.js';

const COMPLETED = { statusUpdate: { status: { state: 'TASK_STATE_COMPLETED' } } };

const pushed: StreamResponse[] = [];
const receiver = createServer((request, response) => {
  void json(request).then((event) => {
    pushed.push(event as StreamResponse);
    response.end();
  });
});
let database: TestDatabase;
let pooler: Awaited<ReturnType<typeof startPgBouncer>>;
let network: TestNetwork;
let other: { url: string };
let hookHost: string;

beforeAll(async () => {
  hookHost = (await listen(receiver)).host;
  database = await createTestDatabase();
  pooler = await startPgBouncer(database.url);

  // Replicas that start together migrate the empty database together.
  const settings = { DATABASE_URL: pooler.url, DATABASE_POOL_SIZE: 2, CONNECT_TIMEOUT: 30_000 };
  await times(3, async () => (await Database.open(settings)).close());

  const env = { PUSH_ALLOW_HOSTS: hookHost, PUSH_ALLOW_PUBLIC: 'false' };
  network = await startNetwork({ apps: [probe], env, databaseUrl: pooler.url });
  other = { url: (await network.addReplica(probe)).url };
});
afterAll(async () => {
  await network?.close();
  await pooler?.stop();
  await database?.drop();
  receiver.close();
});

it('completes 200 sends over both replicas, and runs a repeated message once', async () => {
  const replies = await times(200, (n: number) =>
    network.send('probe', `text ${n >> 1}`, { messageId: `m${n >> 1}`, ...(n % 2 ? other : {}) }),
  );
  replies.forEach((reply, n) => expect(reply).toMatchObject({ state: 'completed', text: `text ${n >> 1}` }));
  expect(await network.call('probe', 'ListTasks', {}, other)).toMatchObject({ totalSize: 100 });
});

it('takes an answer on the other replica', async () => {
  const { taskId } = await network.send('probe', script({ ask: 'Which?' }));
  expect(await network.send('probe', 'This', { taskId, ...other })).toMatchObject({ state: 'completed', text: 'This' });
});

it('gives a subscriber on the other replica every event', async () => {
  const { taskId } = await network.send('probe', script({ chunks: 20, everyMs: 100 }), { returnImmediately: true });
  const from = { ...other, headers: { 'last-event-id': '1' } };
  const events = await collect(await openStream(network, 'probe', 'SubscribeToTask', { id: taskId }, from));
  expect(events.flatMap(chunksIn)).toEqual(upTo(20));
  expect(events.at(-1)).toMatchObject(COMPLETED);
});

it('stops a run that is canceled on the other replica', async () => {
  // A blocking send is answered only once its run has stopped.
  const ended = network.send('probe', script({ sleepMs: 600_000 }), { contextId: 'to-cancel' });
  const { id } = await eventually(
    async () =>
      (await network.call<{ tasks: Task[] }>('probe', 'ListTasks', { contextId: 'to-cancel' }, other)).tasks[0] ??
      false,
  );
  await network.call('probe', 'CancelTask', { id }, other);
  expect((await ended).state).toBe('canceled');
});

it("delivers a webhook's events in order", async () => {
  await network.call('probe', 'SendMessage', {
    message: messageOf(script({ chunks: 10, everyMs: 20 })),
    configuration: { taskPushNotificationConfig: { url: `http://${hookHost}/` } },
  });
  await eventually(() => expect(pushed.at(-1)).toMatchObject(COMPLETED));
  const chunks = upTo(10).map((text) => ({ artifactUpdate: { artifact: { parts: [{ text }] } } }));
  expect(pushed).toMatchObject([{ task: {} }, ...chunks, COMPLETED]);
});

it("holds no presence, since a pooler's sessions say nothing of a replica's life", async () => {
  expect(await network.database.query('SELECT FROM rookery.presences')).toEqual([]);
});
