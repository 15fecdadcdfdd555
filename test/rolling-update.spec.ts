import { Agent, defineApp, Skill } from 'rookery';
import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork } from 'rookery/testing';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { gate } from './support/gate.js';
import { errorCodeOf, reaches } from './support/states.js';

let network, held, ran;

function shop(version, extra = {}) {
  @Agent({ name: 'shop', description: 'Sells', version, concurrency: 1 })
  class Shop {
    @Skill({ id: 'sell', description: 'Sells', effects: 'keyed' })
    async sell(task) {
      ran.push(`${task.text} on ${version}`);
      if (task.text === 'slow' && !extra.quick) await held.opened;
      return version;
    }
  }
  if (extra.wraps) {
    const method = { value: async (task) => `wrapped in ${(await task.ask('Which paper?')).text}` };
    Object.defineProperty(Shop.prototype, 'wrap', method);
    Skill({ id: 'wrap', description: 'Wraps', effects: 'none', scopes: ['gifts'] })(Shop.prototype, 'wrap', method);
  }
  return defineApp({ agents: [Shop] });
}

beforeEach(async () => {
  [held, ran] = [gate(), []];
  const env = { LEASE: '1s', DRAIN_TIMEOUT: '10ms', LOG_LEVEL: 'silent' };
  network = await startNetwork({ apps: [orchestrator, shop('1.0.0')], env });
});
afterEach(() => network.close());

async function runPinned(version, input) {
  await network.json('/api/v1/workflows/pinned', {
    method: 'PUT',
    body: { steps: [{ id: 'a', skill: 'sell', version, input }] },
  });
  return (await network.json('/api/v1/ask', { body: { skill: 'pinned', text: 'go', wait: false } })).taskId;
}
const endOf = (taskId) =>
  eventually(async () => {
    const run = await network.json(`/api/v1/runs/${taskId}`);
    expect(run.state).not.toBe('working');
    return run;
  });
const isStranded = (app) =>
  eventually(async () => {
    const url = new URL('/metrics', app.url);
    url.port = String(Number(url.port) + 2);
    expect(await (await fetch(url)).text()).toContain('rookery_tasks_unrunnable{agent="shop"} 1');
  });

it('keeps a pinned step for its version, though another has room', async () => {
  const { url } = await network.addReplica(shop('2.0.0'));
  await network.send('shop', 'slow', { url, skill: 'sell', returnImmediately: true });
  const taskId = await runPinned('^2', 'pinned');
  await isStranded(network.app('shop'));
  expect((await network.send('shop', 'other', { skill: 'sell' })).text).toBe('1.0.0');
  held.open();
  expect((await endOf(taskId)).answer).toBe('2.0.0');
});

it('runs a new skill on a new replica when its task and its answer reach an old one', async () => {
  await network.addReplica(shop('1.1.0', { wraps: true }));
  const { taskId, statusText } = await network.send('shop', 'a gift', { skill: 'wrap' });
  expect(statusText).toBe('Which paper?');
  expect((await network.send('shop', 'gold', { taskId })).text).toBe('wrapped in gold');

  const token = await network.token({ sub: 'ada', scope: 'a2a' });
  expect(errorCodeOf(await network.send('shop', 'a gift', { skill: 'wrap', token }))).toBe('missing_scope');
});

it("gives a parent the result when another version finishes its child's task", async () => {
  const first = await network.addReplica(shop('3.0.0'));
  const taskId = await runPinned('>=2', 'slow');
  await eventually(() => ran.includes('slow on 3.0.0'));
  await network.addReplica(shop('2.0.0', { quick: true }));
  await first.close();
  expect(await endOf(taskId)).toMatchObject({ state: 'completed', answer: '2.0.0' });
});

it('leaves a log that newer code wrote to a replica that can read it', async () => {
  const { taskId } = await network.send('shop', 'slow', { skill: 'sell', returnImmediately: true });
  await network.database.query(
    `WITH entry AS (INSERT INTO rookery.task_events VALUES ($1, 2, 'novel', NULL, '{"type":"novel"}'))
     UPDATE rookery.tasks SET seq = 2, fence = fence + 1, worker = NULL, lease_until = now() WHERE id = $1`,
    [taskId],
  );
  await isStranded(network.app('shop'));
  await expect(network.getTask('shop', taskId)).rejects.toThrow(/503.*newer release/);
  expect(await network.database.query('SELECT state, seq FROM rookery.tasks')).toEqual([{ state: 'working', seq: 2 }]);
  expect(ran).toEqual(['slow on 1.0.0']);
});

it('does not count the time for which an app was down as work', async () => {
  const { taskId } = await network.send('shop', 'slow', { skill: 'sell', returnImmediately: true });
  await network.app('shop').close();
  // As if it had been handed over two hours ago.
  await network.database.query(
    `WITH entry AS (UPDATE rookery.task_events SET body = jsonb_set(body::jsonb, '{at}', to_jsonb(now() - interval '2h')))
     UPDATE rookery.tasks SET lease_until = lease_until - interval '2h'`,
  );
  const { url } = await network.addReplica(shop('1.0.0', { quick: true }));
  expect((await reaches(network, 'shop', taskId, 'completed', { url })).text).toBe('1.0.0');
});

it("gives a delegated task no shorter time than a task's own", async () => {
  await endOf(await runPinned('*', 'quick'));
  const [{ origin }] = await network.database.query(
    `SELECT body::json -> 'origin' AS origin FROM rookery.task_events JOIN rookery.tasks ON id = task_id
     WHERE agent = 'shop' AND type = 'turn'`,
  );
  expect(origin.deadline ?? Infinity).toBeGreaterThan(Date.now() + 59 * 60_000);
});
