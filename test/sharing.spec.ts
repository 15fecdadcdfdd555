import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, defineApp, Skill } from 'rookery';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { gate } from './support/gate.js';
import { reaches } from './support/states.js';
import { times } from './support/streams.js';

let network, second, held, started, running, peaks;

class Worker {
  @Skill({ id: 'work', description: 'Waits for the test, if told to' })
  async work(task) {
    started.push(task.caller.subject);
    if (task.text === 'slow') await held.opened;
    return 'done';
  }
}

@Agent({ name: 'wide', description: 'Has the default slots' })
class Wide extends Worker {}

@Agent({ name: 'narrow', description: 'Has one slot', concurrency: 1 })
class Narrow extends Worker {}

const input = z.object({ account: z.string(), slow: z.boolean().optional() });
const key = ({ account }) => account;

async function use({ input: { account, slow }, caller }) {
  started.push(caller.subject);
  running[account] = (running[account] ?? 0) + 1;
  peaks[account] = Math.max(peaks[account] ?? 0, running[account]);
  await (slow ? held.opened : sleep(5));
  running[account]--;
  return 'done';
}

@Agent({ name: 'bank', description: 'Limits work by account' })
class Bank {
  @Skill({ id: 'pay', description: 'Must not run twice', input, confirm: false, concurrency: { limit: 2, key } })
  pay(task) {
    return use(task);
  }

  @Skill({ id: 'audit', description: 'Runs alone', input, effects: 'none', concurrency: { limit: 1, key } })
  async audit(task) {
    if (task.text === 'sleep') await task.sleep('pause', '1h');
    return task.step('use', () => use(task));
  }

  @Skill({ id: 'keyless', description: 'Gives no key', concurrency: { limit: 1, key: () => undefined } })
  keyless() {}
}
const app = defineApp({ agents: [Wide, Narrow, Bank] });

beforeAll(async () => {
  const env = { MAX_CONCURRENT_RUNS: '4', MAX_QUEUED_TASKS: '30', LEASE: '2s', LOG_LEVEL: 'silent' };
  network = await startNetwork({ apps: [app], env });
});
beforeEach(() => {
  [held, started, running, peaks] = [gate(), [], {}, {}];
});
afterAll(() => network.close());

/** A user's tenant is the first letter of its name. */
const sendAs = async (sub, agent, content, options) =>
  network.send(agent, content, { token: await network.token({ sub, tenant: sub[0] }), ...options });
const LATER = { returnImmediately: true };
const count = async (where) => (await network.database.query(`SELECT FROM rookery.tasks WHERE ${where}`)).length;
async function finish() {
  held.open();
  await eventually(async () => (await count(`state IN ('submitted', 'working')`)) === 0);
}

describe('slots and the queue', () => {
  it('are all for a lone user, and still leave room for other tenants and users', async () => {
    await times(34, () => sendAs('a1', 'wide', 'slow', LATER));
    await eventually(() => expect(sendAs('a1', 'wide', 'slow', LATER)).rejects.toThrow(/503/));
    expect(started).toHaveLength(4);
    for (const user of ['b1', 'a2']) expect((await sendAs(user, 'wide', 'quick')).state).toBe('completed');

    await times(5, () => sendAs('b1', 'wide', 'slow', LATER));
    expect((await sendAs('c1', 'wide', 'quick')).state).toBe('completed');
    expect(await count(`tenant = 'b' AND state = 'working'`)).toBe(2);
    await finish();
  });

  it("go to tenants in turn, and then to users, within an agent's own concurrency", async () => {
    await times(9, () => sendAs('a1', 'narrow', 'slow', LATER));
    for (const user of ['a2', 'b1', 'b1']) await sendAs(user, 'narrow', 'quick', LATER);
    expect(started).toEqual(['a1']);
    await finish();
    expect(started.slice(1, 5).toSorted()).toEqual(['a1', 'a2', 'b1', 'b1']);
  });
});

describe('a limit by key', () => {
  const pay = (account, options) => sendAs('a1', 'bank', { account, slow: true }, { skill: 'pay', ...options });
  const audit = (user, data, options) => sendAs(user, 'bank', data, { skill: 'audit', ...LATER, ...options });
  const parked = (tasks) => eventually(async () => expect(await count('wake_at IS NOT NULL')).toBe(tasks));
  beforeAll(async () => (second = await network.addReplica(app)));

  it('holds across replicas, and what it holds back takes no slot', async () => {
    const tasks = await times(16, (n) => pay('x', { ...LATER, url: n % 2 ? second.url : undefined }));
    await parked(14);
    expect((await sendAs('a1', 'bank', { account: 'y' }, { skill: 'pay' })).state).toBe('completed');
    await finish();
    expect(peaks).toEqual({ x: 2, y: 1 });
    expect(await count(`state = 'completed' AND skill = 'pay'`)).toBe(tasks.length + 1);
    await eventually(async () => expect(await network.database.query('SELECT FROM rookery.permits')).toEqual([]));
  });

  it('takes its key from an answer, and has tenants take turns', async () => {
    await audit('a1', { account: 'x', slow: true });
    await eventually(() => running.x === 1);
    await times(5, () => audit('a1', { account: 'x' }));
    await parked(5);
    const { taskId, state } = await audit('b1', {}, { returnImmediately: false });
    expect(state).toBe('input-required');
    await audit('b1', { account: 'x' }, { taskId });
    await parked(6);
    await finish();
    expect([peaks, started.indexOf('b1')]).toEqual([{ x: 1 }, 2]);
  });

  it('is kept by a canceled task until its step has stopped, and passes over one that was canceled waiting', async () => {
    const cancel = ({ taskId }) => network.call('bank', 'CancelTask', { id: taskId });
    const send = (data) => network.send('bank', data, { skill: 'audit', ...LATER });
    const holder = await send({ account: 'x', slow: true });
    await eventually(() => running.x === 1);
    const waiter = await send({ account: 'x' });
    await parked(1);
    await Promise.all([holder, waiter].map(cancel));
    const last = await send({ account: 'x' });
    await parked(1);
    held.open();
    await reaches(network, 'bank', last.taskId, 'completed');
    expect([peaks, started.length]).toEqual([{ x: 1 }, 2]);
  });

  it('does not count a task that sleeps', async () => {
    const parts = [{ text: 'sleep' }, { data: { account: 'x' } }];
    const message = { messageId: 'sleeper', role: 'ROLE_USER', parts, metadata: { skill: 'audit' } };
    const { task } = await network.call('bank', 'SendMessage', { message, configuration: LATER });
    await parked(1);
    expect((await audit('a1', { account: 'x' }, { returnImmediately: false })).state).toBe('completed');
    await network.call('bank', 'CancelTask', { id: task.id });
  });

  it('fails a task that has no key, and refuses a limit that lets none run', async () => {
    expect((await network.send('bank', 'go', { skill: 'keyless' })).state).toBe('failed');
    @Agent({ name: 'shut', description: 'Runs nothing' })
    class Shut {
      @Skill({ id: 'never', description: 'Never runs', concurrency: { limit: 0 } })
      never() {}
    }
    expect(() => defineApp({ agents: [Shut] })).toThrow(/concurrency of "never"/);
  });
});
