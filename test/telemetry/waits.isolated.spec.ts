import { Agent, defineApp, Metrics, Skill } from 'rookery';
import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { reaches } from '../support/states.js';
import { pathsOf, startOtlpReceiver } from './otlp-receiver.js';

let network, otlp, script;

@Agent({ name: 'waiter', description: 'Does as the test says', calls: ['*'] })
class Waiter {
  @Skill({ id: 'work', description: 'Works', effects: 'keyed' })
  work(task) {
    return script(task);
  }

  @Skill({ id: 'echo', description: 'Echoes', effects: 'keyed' })
  echo(task) {
    return task.text;
  }
}

const printed = [vi.spyOn(process.stdout, 'write'), vi.spyOn(process.stderr, 'write')];

beforeAll(async () => {
  otlp = await startOtlpReceiver();
  const env = { ...otlp.env, LOG_LEVEL: 'debug' };
  network = await startNetwork({ apps: [orchestrator, defineApp({ agents: [Waiter] })], env });
});
afterAll(() => network.close().finally(otlp.close));

const query = (sql, ...values) => network.database.query(sql, values);
const rowOf = async (id) => (await query('SELECT * FROM rookery.tasks WHERE id = $1', id))[0];
const post = async (url, body = '1') =>
  (await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body })).status;
const spansOf = async (id) => pathsOf(otlp.of((await rowOf(id)).trace_id));
async function metric(name) {
  const lines = (await network.app('waiter').nest.get(Metrics).scrape()).split('\n');
  return lines
    .filter((line) => line.startsWith(`rookery_${name}{`))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
async function park(skill, options = {}) {
  script = skill;
  const { taskId } = await network.send('waiter', 'go', { skill: 'work', returnImmediately: true, ...options });
  await eventually(async () => (await rowOf(taskId)).wake_at !== null);
  return taskId;
}

/** Parks a task that has a step to undo, and waits for a callback and an approval. */
async function parkOnBoth(options?) {
  const seen = { undone: false };
  const id = await park(async (task) => {
    const settled = await task.callback('settled');
    await task.step('pay', () => void (seen.url = settled.url), { undo: () => (seen.undone = true) });
    await Promise.all([settled.wait(), task.approval('boss', { text: 'Pay?', scope: 'pay' })]);
  }, options);
  return Object.assign(seen, { id });
}
const inbox = async () =>
  (await network.json('/api/v1/approvals', { token: await network.token({ sub: 'boss', scope: 'pay' }) })).items;

it('records a turn once, however often its task comes to rest', async () => {
  const id = await park(async (task) => {
    await task.approval('boss', { text: 'Go?', scope: 'go', timeout: '400ms' });
    await Promise.all([task.ask('Tea?', { timeout: '800ms' }), task.sleep('nap', '400ms')]);
    await task.call('echo', 'later');
  });
  await reaches(network, 'waiter', id, 'completed');
  await eventually(async () =>
    expect((await spansOf(id)).filter((path) => path !== 'waiter > parked')).toEqual([
      'waiter',
      'waiter > call waiter',
      'waiter > call waiter > waiter',
    ]),
  );
  expect(await spansOf(id)).toContain('waiter > parked');
  expect(await metric('task_duration_seconds_count')).toBe(2);
  expect(await metric('timer_delay_duration_seconds_count')).toBeGreaterThan(0);
});

it('closes the waits of a canceled task, ends its turn, and undoes it', async () => {
  const turns = await metric('task_duration_seconds_count');
  const task = await parkOnBoth();
  expect([await metric('tasks_parked'), await metric('tasks_waiting'), (await inbox()).length]).toEqual([1, 1, 1]);
  await network.call('waiter', 'CancelTask', { id: task.id });
  expect([await post(task.url), await inbox(), await metric('tasks_parked')]).toEqual([410, [], 0]);
  expect(await metric('task_duration_seconds_count')).toBe(turns + 1);
  await eventually(async () => expect(await spansOf(task.id)).toEqual(['waiter', 'waiter > step', 'waiter > undo']));
});

it("erases a user's waits with their task, once it is undone", async () => {
  const task = await parkOnBoth({ token: await network.token({ sub: 'leaver' }) });
  await eventually(async () => (await network.fetch('/api/v1/erasures', { body: { subject: 'leaver' } })).ok);
  expect([await rowOf(task.id), await query('SELECT FROM rookery.waits WHERE task_id = $1', task.id)]).toEqual([
    undefined,
    [],
  ]);
  expect([await post(task.url), await inbox(), task.undone]).toEqual([404, [], true]);
});

it('keeps a parked task, and one whose undo failed, past retention', async () => {
  const [parked, ended, broken] = [await parkOnBoth(), await parkOnBoth(), await parkOnBoth()];
  for (const { id } of [ended, broken]) {
    await network.call('waiter', 'CancelTask', { id });
    await eventually(async () => (await rowOf(id)).lease_until === null);
  }
  await query(`UPDATE rookery.tasks SET undo = 'failed' WHERE id = $1`, broken.id);
  expect(await metric('undos_failed')).toBe(1);
  const replica = await network.addReplica(defineApp({ agents: [Waiter] }), {
    RETAIN_WAITING: '50ms',
    RETAIN_FINISHED: '50ms',
  });
  await eventually(async () => (await rowOf(ended.id)) === undefined);
  await replica.close();
  expect([(await rowOf(parked.id)).state, (await rowOf(broken.id)).undo]).toEqual(['auth-required', 'failed']);
  expect(await query('SELECT FROM rookery.waits WHERE task_id = $1', ended.id)).toEqual([]);
});

it("shows a callback's URL in no log line, span, metric, audit row or view", async () => {
  let url;
  const id = await park(async (task) => {
    const settled = await task.callback('settled');
    url = settled.url;
    await settled.wait();
    await task.step('tell', () => fetch(`nonsense ${url}`), { undo: () => {} });
  });
  const statuses = [await post(url, '{'), (await fetch(url)).status, await post(`${url}/more`), await post(url)];
  expect(statuses.map((status) => status < 300)).toEqual([false, false, false, true]);
  const failed = await reaches(network, 'waiter', id, 'failed');
  await eventually(async () => expect(await spansOf(id)).toContain('waiter > undo'));
  const lines = printed.flatMap(({ mock }) => mock.calls.map(([chunk]) => String(chunk))).join('');
  expect(lines).toContain('Failed to parse URL');
  const places = {
    lines,
    spans: otlp.bodies,
    metrics: await network.app('waiter').nest.get(Metrics).scrape(),
    audit: await query('SELECT * FROM rookery.audit_logs'),
    waits: await query('SELECT * FROM rookery.waits'),
    overview: await query('SELECT * FROM rookery.task_overview'),
    admin: await network.json(`/api/v1/tasks/${id}`),
    owner: failed.task,
  };
  const secret = url.split('/').at(-1);
  expect(Object.keys(places).filter((place) => JSON.stringify(places[place]).includes(secret))).toEqual([]);
});
