import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, defineApp, Skill } from 'rookery';
import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { WaitRepository } from '#persistence';
import { gate } from './support/gate.js';
import { errorCodeOf, reaches } from './support/states.js';
import { times } from './support/streams.js';

let network, script, notes;

@Agent({ name: 'waiter', description: 'Does as the test says', calls: ['*'], concurrency: 2 })
class Waiter {
  @Skill({ id: 'work', description: 'Works', effects: 'keyed' })
  work(task) {
    return script(task);
  }

  @Skill({ id: 'delegate', description: 'Calls the skills in its text, each from the one before', effects: 'keyed' })
  async delegate(task) {
    const [skill, ...rest] = task.text.split(' ');
    return (await task.call(`waiter/${skill}`, rest.join(' ') || 'go', { timeoutMs: 20_000 })).text;
  }

  @Skill({ id: 'once', description: 'Must not run twice' })
  once(task) {
    notes.push('once');
    return task.text === 'sleep' ? task.sleep('nap', '1h') : this.delegate(task);
  }
}

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, defineApp({ agents: [Waiter] })], env: { LOG_LEVEL: 'silent' } });
});
beforeEach(() => void (notes = []));
afterAll(() => network.close());

const start = (skill, options = {}) => ((script = skill), network.send('waiter', 'go', { skill: 'work', ...options }));
const launch = async (skill) => (await start(skill, { returnImmediately: true })).taskId;
const note = (task, name) => task.step(name, () => void notes.push(name));
const rowOf = async (id) => (await network.database.query('SELECT * FROM rookery.tasks WHERE id = $1', [id]))[0];
const parked = (id) =>
  eventually(async () =>
    expect(await rowOf(id)).toMatchObject({ worker: null, lease_until: null, wake_at: expect.anything() }),
  );
const post = async (url, body) =>
  (await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }))
    .status;
const openApprovals = () =>
  network.database.query(`SELECT id, body FROM rookery.waits WHERE kind = 'approval' AND resolved_at IS NULL`);
async function decide(outcome) {
  const [{ id }] = await eventually(async () => (await openApprovals()).length === 1 && openApprovals());
  return network.app('waiter').nest.get(WaitRepository).resolve(id, JSON.stringify({ outcome }));
}

describe('a sleep', () => {
  it('holds no lease, and says until when', async () => {
    const until = new Date(Date.now() + 3_600_000);
    const id = await launch((task) => task.sleep('nap', until));
    await parked(id);
    const { state, task } = await network.getTask('waiter', id);
    expect([state, task.status.message.metadata.waitingFor]).toEqual([
      'working',
      [{ kind: 'sleep', key: 'nap', agent: 'waiter', until: until.toISOString() }],
    ]);
  });

  it('never ends early', async () => {
    const until = new Date(Date.now() + 700);
    const id = await launch(async (task) => {
      await note(task, 'before');
      await task.sleep('nap', until);
      return Date.now();
    });
    expect((await reaches(network, 'waiter', id, 'completed')).data).toBeGreaterThanOrEqual(until.getTime());
    expect(notes).toEqual(['before']);
  });

  it('can be raced, against a step too, with one winner in every execution', async () => {
    const { text } = await start(async (task) => {
      const first = await Promise.race([
        task.sleep('long', '1h').then(() => 'long'),
        task.sleep('short', '200ms').then(() => 'short'),
      ]);
      const second = await Promise.race([task.sleep('limit', '1h'), task.step('work', () => 'worked')]);
      await task.sleep('again', '200ms');
      return `${first} ${second}`;
    });
    expect(text).toBe('short worked');
  });

  it("is not counted against the caller's deadline", async () => {
    script = (task) => task.sleep('nap', '2500ms');
    const message = { messageId: 'nap', role: 'ROLE_USER', parts: [{ text: 'work' }], metadata: { skill: 'delegate' } };
    const headers = { 'a2a-version': '1.0', 'rookery-timeout-ms': '2000' };
    const { task } = await network.json('/agents/waiter/message:send', {
      url: network.app('waiter').url,
      headers,
      body: { message },
    });
    expect(task.status.state).toBe('TASK_STATE_COMPLETED');
  });

  it('is refused to a skill that must not run twice, and for a duration with no unit', async () => {
    expect(errorCodeOf(await network.send('waiter', 'sleep', { skill: 'once' }))).toBe('cannot_wait');
    expect((await start((task) => task.sleep('nap', '5'))).state).toBe('failed');
  });

  it('is refused, and does not end at once, for the last date there is', async () => {
    expect((await start((task) => task.sleep('nap', new Date(8.64e15)))).state).toBe('failed');
  });
});

describe('a callback', () => {
  const schema = z.object({ amount: z.number() });

  it('takes the first POST that fits, with no token', async () => {
    const id = await launch(async (task) => {
      const settled = await task.callback('settled', { schema });
      await task.step('tell', () => void notes.push(settled.url));
      return settled.wait();
    });
    await parked(id);
    const [url] = notes;
    expect([
      await post(`${url}x`, {}),
      await post(url, { amount: 'much' }),
      await post(url, { amount: 4 }),
      await post(url, { amount: 5 }),
    ]).toEqual([404, 400, 202, 202]);
    expect((await reaches(network, 'waiter', id, 'completed')).data).toEqual({ amount: 4 });
    expect(await post(url, { amount: 4 })).toBe(202);
  });

  it('is read before the task parks, however slow the database, also beside a question', async () => {
    const id = await launch(async (task) => {
      const settled = await task.callback('settled', { schema });
      await task.step('tell', () => void notes.push(settled.url));
      return Promise.race([settled.wait(), task.ask('Or did you pay in cash?')]);
    });
    await reaches(network, 'waiter', id, 'input-required');
    const waits: WaitRepository = network.app('waiter').nest.get(WaitRepository);
    const read = waits.resolutionsOf.bind(waits);
    vi.spyOn(waits, 'resolutionsOf').mockImplementationOnce((ids) => sleep(1200).then(() => read(ids)));
    await post(notes[0], { amount: 4 });
    expect((await reaches(network, 'waiter', id, 'completed')).data).toEqual({ amount: 4 });
  });

  it('keeps a POST that comes before its wait', async () => {
    const { data } = await start(async (task) => {
      const settled = await task.callback('settled');
      await task.step('pay', () => post(settled.url, 7));
      return settled.wait();
    });
    expect(data).toBe(7);
  });

  it('reaches a skill that is busy with a step beside it', async () => {
    const never = gate().opened;
    const id = await launch(async (task) => {
      const stop = await task.callback('stop');
      return Promise.race([stop.wait(), task.step('work', () => (notes.push(stop.url), never))]);
    });
    await post(await eventually(() => notes[0] ?? false), 'stopped');
    expect((await reaches(network, 'waiter', id, 'completed')).text).toBe('stopped');
  });

  it('has one winner when its time-out and a POST race', async () => {
    script = async (task) => {
      const settled = await task.callback('settled', { timeout: '300ms' });
      const posting = () =>
        new Promise((resolve) => setTimeout(resolve, Number(task.text))).then(() => post(settled.url, 1));
      await task.step('pay', () => void (notes[Number(task.text)] = posting()));
      return (await settled.wait()) ?? 0;
    };
    const delays = [0, 240, 260, 280, 300, 600];
    const outcomes = await Promise.all(
      delays.map(async (delay) => [
        (await network.send('waiter', String(delay), { skill: 'work' })).data,
        await notes[delay],
      ]),
    );
    for (const [received, status] of outcomes) expect(status).toBe(received ? 202 : 410);
    expect(outcomes.at(-1)).toEqual([0, 410]);
  });
});

describe('an approval', () => {
  const approve = (text, timeout?) => async (task) =>
    (await task.approval('manager', { text, scope: 'claims:approve', timeout })).outcome;

  it('is auth-required, and no message from the owner stands for it', async () => {
    const { taskId, state } = await start(approve('Pay 400?'));
    expect(state).toBe('auth-required');
    await expect(network.send('waiter', 'yes', { taskId })).rejects.toThrow(/someone else's approval/);
    await decide('denied');
    expect((await reaches(network, 'waiter', taskId, 'completed')).text).toBe('denied');
  });

  it('expires', async () => {
    const { taskId } = await start(approve('Pay 400?', '300ms'));
    expect((await reaches(network, 'waiter', taskId, 'completed')).text).toBe('expired');
  });

  it('is asked anew if the skill would now show something else', async () => {
    const { taskId } = await start(approve('Pay 400?'));
    await parked(taskId);
    script = approve('Pay 4,000?');
    await decide('approved');
    await eventually(async () => expect(await openApprovals()).toMatchObject([{ body: '{"text":"Pay 4,000?"}' }]));
    await decide('denied');
    expect((await reaches(network, 'waiter', taskId, 'completed')).text).toBe('denied');
  });

  it('deep in a run shows at its top, while nobody above it holds a lease', async () => {
    script = approve('Pay 400?');
    const run = await network.json('/api/v1/ask', { body: { skill: 'delegate', text: 'delegate work' } });
    expect(run).toMatchObject({ state: 'auth-required', waitingFor: [{ kind: 'approval', agent: 'waiter' }] });
    expect(run.question).toBeUndefined();
    await eventually(async () =>
      expect(await network.database.query('SELECT FROM rookery.tasks WHERE lease_until IS NOT NULL')).toEqual([]),
    );
    await decide('approved');
    await eventually(async () =>
      expect(await network.json(`/api/v1/runs/${run.taskId}`)).toMatchObject({
        state: 'completed',
        answer: 'approved',
      }),
    );
  });
});

describe('a question', () => {
  it('times out, also below a parent that has passed it on', async () => {
    script = async (task) => (await task.ask('Tea?', { timeout: '700ms' }))?.text ?? 'no answer';
    const { taskId, statusText } = await network.send('waiter', 'work', { skill: 'delegate' });
    expect(statusText).toBe('Tea?');
    expect((await reaches(network, 'waiter', taskId, 'completed')).text).toBe('no answer');
  });

  it('stays open through a reminder', async () => {
    script = async (task) => {
      void task.sleep('patience', '300ms').then(() => note(task, 'reminded'));
      return (await task.ask('Tea?', { timeout: '1d' })).text;
    };
    const { taskId } = await network.send('waiter', 'work', { skill: 'delegate' });
    await eventually(() => notes.length > 0);
    await network.send('waiter', 'green', { taskId });
    expect((await reaches(network, 'waiter', taskId, 'completed')).text).toBe('green');
    expect(notes).toEqual(['reminded']);
  });
});

describe('parents that fill every slot', () => {
  it.each(['delegate', 'once'])('let their children run: %s', async (skill) => {
    script = () => 'done';
    const replies = await times(6, () => network.send('waiter', 'work', { skill }));
    expect(replies.map(({ text }) => text)).toEqual(Array(6).fill('done'));
    expect(notes).toHaveLength(skill === 'once' ? 6 : 0);
  });
});

it('tries a step again after each pause, under one key', async () => {
  const flaky = (key) => (notes.push(key) < 3 ? Promise.reject(new Error('busy')) : 'paid');
  const { text } = await start((task) => task.step('pay', flaky, { retry: { attempts: 3, backoff: '80ms' } }));
  expect([text, notes.length, new Set(notes).size]).toEqual(['paid', 3, 1]);
});
