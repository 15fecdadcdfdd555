import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, defineApp, Skill } from 'rookery';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { z } from 'zod';
import { startDatabaseProxy } from './support/database-proxy.js';
import { gate } from './support/gate.js';
import { times } from './support/streams.js';

let runs, held, network, proxy, url;

@Agent({ name: 'till', description: 'Must never run twice' })
class Till {
  @Skill({ id: 'pay', description: 'Pays', input: z.object({ amount: z.number() }) })
  async pay(task) {
    runs.push(task.id);
    await held.opened;
    return 'a receipt';
  }
}

@Agent({ name: 'single', description: 'Does one thing at a time', concurrency: 1 })
class Single {
  running = 0;

  @Skill({ id: 'work', description: 'Says how many runs it has' })
  async work() {
    const running = ++this.running;
    await sleep(2);
    this.running--;
    return running;
  }
}
const app = defineApp({ agents: [Till, Single] });

beforeAll(async () => {
  network = await startNetwork({ apps: [], env: { LEASE: '1s', CONNECT_TIMEOUT: '2s', LOG_LEVEL: 'silent' } });
  proxy = await startDatabaseProxy(network.databaseUrl);
  ({ url } = await network.addReplica(app, { DATABASE_URL: proxy.url }));
});
beforeEach(() => {
  [runs, held] = [[], gate()];
});
afterAll(async () => {
  await network.close();
  proxy.close();
});

const pay = (input, options) => network.send('till', input, { url, returnImmediately: true, ...options });
const leaseOf = async (id) =>
  (await network.database.query('SELECT lease_until::text FROM rookery.tasks WHERE id = $1', [id]))[0].lease_until;

/** Lets the task end, once a heartbeat has had its chance to interfere, and gives its end and its number of runs. */
async function outcomeOf(taskId) {
  await eventually(() => runs.includes(taskId));
  const lease = await leaseOf(taskId);
  await eventually(async () => (await leaseOf(taskId)) !== lease);
  held.open();
  const { state, task } = await eventually(async () => {
    const now = await network.getTask('till', taskId, { url });
    return now.state !== 'working' && now;
  });
  return [state, task.artifacts?.length, runs.filter((run) => run === taskId).length];
}
const ONCE = ['completed', 1, 1];

it.each(['request', 'reply'])('runs a task once when the %s of its first commit is lost', async (what) => {
  const messageId = randomUUID();
  proxy.lose(what, messageId);
  await expect(pay({ amount: 1 }, { messageId })).rejects.toThrow(/503.*same messageId/);
  expect(await outcomeOf((await pay({ amount: 1 }, { messageId })).taskId)).toEqual(ONCE);
});

it.each(['request', 'reply'])('runs a turn once when the %s of its commit is lost', async (what) => {
  const { taskId } = await pay({}, { returnImmediately: false });
  const messageId = randomUUID();
  proxy.lose(what, messageId);
  await expect(pay({ amount: 1 }, { taskId, messageId })).rejects.toThrow(/503/);
  await pay({ amount: 1 }, { taskId, messageId });
  expect(await outcomeOf(taskId)).toEqual(ONCE);
});

it.each(['request', 'reply'])('stores a result once when the %s of its commit is lost', async (what) => {
  proxy.lose(what, 'a receipt');
  expect(await outcomeOf((await pay({ amount: 1 })).taskId)).toEqual(ONCE);
});

it('answers 503 while the database hangs, and then takes over none of its own tasks', async () => {
  const { taskId } = await pay({ amount: 1 });
  proxy.pause(true);
  const [ready] = await Promise.all([
    network.fetch('/health/ready', { url }),
    expect(pay({ amount: 2 })).rejects.toThrow(/503/),
  ]);
  expect(ready.status).toBe(503);
  proxy.pause(false);
  expect(await outcomeOf(taskId)).toEqual(ONCE);
});

it('goes on renewing its other leases while one row is locked', async () => {
  const [locked, free] = await times(2, () => pay({ amount: 1 }));
  await network.database.dataSource.transaction(async (manager) => {
    await manager.query('SELECT FROM rookery.tasks WHERE id = $1 FOR UPDATE', [locked.taskId]);
    for (const _ of [1, 2]) {
      const lease = await leaseOf(free.taskId);
      await eventually(async () => (await leaseOf(free.taskId)) !== lease);
    }
  });
  expect(await outcomeOf(free.taskId)).toEqual(ONCE);
});

it('never exceeds its concurrency while it both claims and accepts', async () => {
  const urls = [url, (await network.addReplica(app)).url];
  const seen = new Set();
  await times(3, async (client) => {
    for (let n = 0; n < 15; n++) seen.add((await network.send('single', 'go', { url: urls[client % 2] })).data);
  });
  expect([...seen]).toEqual([1]);
});
