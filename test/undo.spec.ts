import { Agent, defineApp, Skill, TaskFailure } from 'rookery';
import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { LeaseRepository } from '#persistence';
import { Directory, PeerError } from '#registry';
import { gate } from './support/gate.js';
import { errorCodeOf } from './support/states.js';

let network, script, effects;

@Agent({ name: 'booker', description: 'Does as the test says', calls: ['*'] })
class Booker {
  @Skill({ id: 'work', description: 'Works', effects: 'keyed' })
  work(task) {
    return script(task);
  }

  @Skill({ id: 'do', description: 'Does what its text says', effects: 'keyed' })
  act(task) {
    return task.step('do', () => (effects.push(task.text), task.text));
  }

  @Skill({ id: 'do_slowly', description: 'Does so after a while', effects: 'keyed' })
  async actSlowly(task) {
    await task.sleep('nap', task.text === 'hold' ? '1h' : '1200ms');
    return this.act(task);
  }
}

beforeAll(async () => {
  const env = { LEASE: '1s', TASK_TIMEOUT: '4s', LOG_LEVEL: 'silent' };
  network = await startNetwork({ apps: [orchestrator, defineApp({ agents: [Booker] })], env });
});
beforeEach(() => void (effects = []));
afterAll(() => network.close());

const start = (skill, options = {}) => ((script = skill), network.send('booker', 'go', { skill: 'work', ...options }));
const act = (task, name, work = () => `${name} receipt`, undo = (result) => effects.push(`undo ${name}: ${result}`)) =>
  task.step(name, () => (effects.push(name), work()), { undo });
const fail = () => Promise.reject(new TaskFailure('No room'));
const rowOf = async (id) =>
  (await network.database.query('SELECT undo, lease_until FROM rookery.tasks WHERE id = $1', [id]))[0];
const undone = (id, undo = 'done') =>
  eventually(async () => expect(await rowOf(id)).toEqual({ undo, lease_until: null }));
/** Each pause between tries is cut short. */
const givenUp = (id) =>
  eventually(async () => {
    await network.database.query(
      'UPDATE rookery.tasks SET lease_until = now() WHERE worker IS NULL AND lease_until > now()',
    );
    expect(await rowOf(id)).toEqual({ undo: 'failed', lease_until: null });
  });

it('undoes the steps of a failed task in reverse, the one that threw too, and refuses a retry', async () => {
  const { taskId } = await start((task) => act(task, 'pay').then(() => act(task, 'book', fail)));
  await undone(taskId);
  expect(effects).toEqual(['pay', 'book', 'undo book: undefined', 'undo pay: pay receipt']);
  const message = { messageId: taskId, role: 'ROLE_USER', parts: [{ text: '' }], metadata: { retryOf: taskId } };
  await expect(network.call('booker', 'SendMessage', { message })).rejects.toThrow(/undone/);
});

it('undoes nothing of a task that completes', async () => {
  const { taskId } = await start((task) => act(task, 'pay'));
  expect([await rowOf(taskId), effects]).toEqual([{ undo: null, lease_until: null }, ['pay']]);
});

it.each([
  ['asks', (task) => task.ask('Go on?')],
  ['sleeps', (task) => task.sleep('nap', '1h')],
])('undoes a task that is canceled while it %s, from within a stream too', async (_, wait) => {
  const skill = async function* (task) {
    yield await act(task, 'pay');
    await wait(task);
    await act(task, 'ship');
  };
  const { taskId } = await start(skill, { returnImmediately: true });
  await eventually(async () => (await rowOf(taskId)).lease_until === null);
  await network.call('booker', 'CancelTask', { id: taskId });
  await undone(taskId);
  expect(effects).toEqual(['pay', 'undo pay: pay receipt']);
});

it('lets a step that is under way settle before its undo', async () => {
  const held = gate();
  const { taskId } = await start((task) => act(task, 'pay', () => held.opened.then(() => effects.push('paid'))), {
    returnImmediately: true,
  });
  await eventually(() => effects.length > 0);
  await network.call('booker', 'CancelTask', { id: taskId });
  setTimeout(held.open, 300);
  await undone(taskId);
  expect(effects).toEqual(['pay', 'paid', 'undo pay: undefined']);
});

it('undoes a task that runs out of time', async () => {
  const ended = await start((task) => act(task, 'pay').then(() => gate().opened));
  await undone(ended.taskId);
  expect([errorCodeOf(ended), effects]).toEqual(['deadline_exceeded', ['pay', 'undo pay: pay receipt']]);
});

it('goes on after a crash, and repeats no undo that was recorded', async () => {
  const stall = () => (effects.push('undo pay') === 4 ? gate().opened : undefined);
  const { taskId } = await start((task) => act(task, 'pay', undefined, stall).then(() => act(task, 'book', fail)));
  await eventually(() => effects.includes('undo pay'));
  await network.database.query('UPDATE rookery.tasks SET fence = fence + 1, lease_until = now() WHERE id = $1', [
    taskId,
  ]);
  await undone(taskId);
  expect(effects).toEqual(['pay', 'book', 'undo book: undefined', 'undo pay', 'undo pay']);
});

it('undoes a call by another call', async () => {
  const { taskId } = await start(async (task) => {
    await task.call('do', 'hold', { undo: ({ text }) => task.call('do', `release ${text}`) });
    await fail();
  });
  await undone(taskId);
  expect(effects).toEqual(['hold', 'release hold']);
});

it('gives up on an undo that keeps failing, runs the others, and tries it again when asked', async () => {
  let broken = true;
  const release = () => (broken ? fail() : effects.push('released'));
  const { taskId } = await start((task) => act(task, 'pay').then(() => act(task, 'book', fail, release)));
  await givenUp(taskId);
  expect(effects).toEqual(['pay', 'book', 'undo pay: pay receipt']);
  broken = false;
  expect(await network.app('booker').nest.get(LeaseRepository).undoAgain(taskId)).toBe(true);
  await undone(taskId);
  expect(effects.slice(3)).toEqual(['released']);
});

it('counts an undo that never ends as a failed try', async () => {
  const stall = () => (effects.push('undo pay') === 2 ? gate().opened : undefined);
  const { taskId } = await start((task) => act(task, 'pay', undefined, stall).then(fail));
  await undone(taskId);
  const failures = `SELECT body FROM rookery.task_events WHERE task_id = $1 AND type = 'step-failed'`;
  expect(await network.database.query(failures, [taskId])).toEqual([
    { body: expect.stringContaining('ran out of time') },
  ]);
});

it('undoes a call only once its child could be canceled', async () => {
  const skill = (task) => task.call('do_slowly', 'hold', { undo: () => effects.push('release') });
  const { taskId } = await start(skill, { returnImmediately: true });
  await eventually(async () => (await rowOf(taskId)).lease_until === null);
  const down = () => (effects.push('unreachable'), Promise.reject(new PeerError('unreachable', 'It is down')));
  const locate = vi.spyOn(network.app('booker').nest.get(Directory) as Directory, 'locate');
  locate.mockImplementationOnce(down).mockImplementationOnce(down);
  await network.call('booker', 'CancelTask', { id: taskId });
  await undone(taskId);
  locate.mockRestore();
  expect(effects).toEqual(['unreachable', 'unreachable', 'release']);
});

it('lets the call of an undo finish when its owner is being erased', async () => {
  const skill = async (task) => {
    await act(task, 'pay', undefined, () => task.call('do_slowly', 'refund'));
    await task.sleep('nap', '1h');
  };
  const { taskId } = await start(skill, { returnImmediately: true, token: await network.token({ sub: 'leaver' }) });
  await eventually(async () => (await rowOf(taskId)).lease_until === null);
  await eventually(() => network.json('/api/v1/erasures', { body: { subject: 'leaver' } }));
  expect([effects, await rowOf(taskId)]).toEqual([['pay', 'refund'], undefined]);
});

it("does not count an undo as done by another undo's step of the same key", async () => {
  const pay = (task, name) =>
    act(task, name, undefined, () => task.step('refund', () => effects.push(`refund ${name}`)));
  const { taskId } = await start((task) =>
    pay(task, 'ann')
      .then(() => pay(task, 'bob'))
      .then(fail),
  );
  await givenUp(taskId);
  expect(effects).toEqual(['ann', 'bob', 'refund bob']);
});

it('refuses a step that would pass for the undo of another', async () => {
  const ended = await start((task) => act(task, 'pay').then(() => act(task, 'undo:pay')));
  await undone(ended.taskId);
  expect([errorCodeOf(ended), effects]).toEqual(['duplicate_step', ['pay', 'undo pay: pay receipt']]);
});

it('refuses an undo that a replay could not reach', async () => {
  expect(errorCodeOf(await start((task) => task.step('outer', () => act(task, 'pay'))))).toBe('cannot_undo');
  expect(effects).toEqual([]);
});
