import { Agent, defineApp, Skill, TaskFailure } from 'rookery';
import { eventually, serverSentEvents, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { WaitRepository } from '#persistence';
import orchestrator from '../src/main.js';
import { WorkflowCatalog } from '../src/workflows/workflow-catalog.js';
import { Api, problemIn, statesOf } from './api.js';

let network, api, done;

@Agent({ name: 'clerk', description: 'Does what it is told' })
class Clerk {
  @Skill({ id: 'act', description: 'Acts', effects: 'keyed' })
  async act(task) {
    if (task.text === 'fail') throw new TaskFailure('No');
    await task.step('act', () => void done.push(task.text));
    if (task.text.startsWith('nap')) await task.sleep('nap', '1h');
    return { receipt: task.text.length };
  }
}

beforeAll(async () => {
  const env = { MAX_PARALLEL_STEPS: '2', LOG_LEVEL: 'silent' };
  network = await startNetwork({ apps: [orchestrator, defineApp({ agents: [Clerk] })], env });
  api = new Api(network);
});
beforeEach(() => void (done = []));
afterAll(() => network.close());

let made = 0;
const save = (steps, more = {}, name = `w${++made}`) =>
  network.json(`/api/v1/workflows/${name}`, { method: 'PUT', body: { steps, ...more } });
const run = async (steps, more?) =>
  api.run(`workflows/${(await save(steps, more)).name}/runs`, { body: { input: { amount: 400 } } });
const act = (id, more = {}) => ({ id, skill: 'act', input: id, ...more });
const expectToBecome = ({ taskId }, expected) =>
  eventually(async () => {
    const now = await api.run(`runs/${taskId}`);
    expect(now).toMatchObject(expected);
    return now;
  });
async function decide({ taskId }, outcome) {
  const open = 'SELECT id, body FROM rookery.waits WHERE task_id = $1 AND resolved_at IS NULL';
  const [{ id, body }] = await network.database.query(open, [taskId]);
  const decision = JSON.stringify({ outcome, by: { issuer: 'test', subject: 'boss' } });
  await network.app('orchestrator').nest.get(WaitRepository).resolve(id, decision);
  return JSON.parse(body);
}

describe('an approval step', () => {
  const approval = { text: 'Pay ${input.amount}?', data: '${input}', scope: 'pay' };
  const steps = (more = {}) => [
    { id: 'boss', approval: { ...approval, ...more } },
    { id: 'nap', needs: 'boss', sleep: '150ms' },
    act('pay', { needs: 'nap', input: 'for ${steps.boss.data.by.subject}' }),
  ];

  it('holds its dependents back, and its events go on through the wait', async () => {
    const started = await run(steps());
    expect(statesOf(started)).toEqual({ boss: 'auth-required', nap: 'pending', pay: 'pending' });
    const events = api.events(started.taskId);
    expect(await decide(started, 'approved')).toEqual({ text: 'Pay 400?', data: { amount: 400 } });
    const waits = (await events).flatMap(({ step }) => (step?.wait ? `${step.wait} ${step.state}` : []));
    expect(waits).toEqual(['approval auth-required', 'approval completed', 'sleep working', 'sleep completed']);
    expect([(await events).at(-1).run.state, done]).toEqual(['completed', ['for boss']]);
  });

  it('fails when it is denied, and is asked again by a retry', async () => {
    const started = await run(steps());
    await decide(started, 'denied');
    const failed = await expectToBecome(started, { state: 'failed', error: { code: 'approval_denied', step: 'boss' } });
    expect(statesOf(failed)).toEqual({ boss: 'failed', nap: 'skipped', pay: 'skipped' });
    const retried = await api.run(`runs/${started.taskId}/retry`, { body: {} });
    await decide(retried, 'approved');
    await expectToBecome(retried, { state: 'completed' });
  });

  it('fails when it expires', async () => {
    await expectToBecome(await run(steps({ timeout: '200ms' })), {
      state: 'failed',
      error: { code: 'approval_expired' },
    });
  });
});

describe('a callback step', () => {
  const steps = (timeout) => [
    act('pay', { input: '${steps.settled.url}' }),
    { id: 'settled', needs: 'pay', callback: { timeout } },
  ];

  it('has a URL before it is awaited, which only the step that sends it sees', async () => {
    const started = await run(steps('1h'), { output: '${steps}' });
    const [url] = done;
    await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"paid":true}' });
    const ended = await expectToBecome(started, { state: 'completed', output: { settled: { data: { paid: true } } } });
    const views = [
      started,
      ended,
      await api.events(started.taskId),
      await network.json(`/api/v1/tasks/${started.taskId}`),
    ];
    expect(JSON.stringify(views)).not.toContain(url.split('/').at(-1));
  });

  it('fails when nothing comes in time', async () => {
    await expectToBecome(await run(steps('200ms')), { state: 'failed', error: { code: 'callback_expired' } });
  });
});

it('undoes the steps of a failed run in reverse, each with its own result', async () => {
  const undo = (id) => ({ skill: 'act', input: `undo ${id} \${steps.${id}.data.receipt}` });
  const failed = await run([
    act('hold', { undo: undo('hold') }),
    act('pay', { needs: 'hold', forEach: ['a', 'bb'], input: '${item}', undo: undo('pay') }),
    act('fail', { needs: 'pay', undo: undo('fail') }),
  ]);
  const { steps } = await expectToBecome(failed, { state: 'failed', undo: 'done' });
  expect(done.slice(3)).toEqual(['undo pay 2', 'undo pay 1', 'undo hold 4']);
  expect(steps.map(({ undo }) => undo?.state)).toEqual(['completed', 'completed', 'completed', undefined]);
});

it('gives no place among the parallel steps to a child that waits, and undoes them all on a cancel', async () => {
  const naps = ['nap1', 'nap2', 'nap3', 'nap4', 'nap5'];
  const started = await run([
    { id: 'naps', skill: 'act', forEach: naps, undo: { skill: 'act', input: 'undo ${item}' } },
  ]);
  expect([started.waitingFor.length, done.toSorted()]).toEqual([5, naps]);
  await api.run(`runs/${started.taskId}/cancel`, { method: 'POST' });
  await expectToBecome(started, { undo: 'done' });
  expect(done.slice(5).toSorted()).toEqual(naps.map((nap) => `undo ${nap}`));
});

it('does not park beside a slow reading of the workflows', async () => {
  await save([act('inner')], {}, 'inner');
  const catalog = network.app('orchestrator').nest.get(WorkflowCatalog);
  const read = catalog.of.bind(catalog);
  catalog.of = (tenant) => new Promise((resolve) => setTimeout(resolve, 100)).then(() => read(tenant));
  const started = await run([
    { id: 'nap', sleep: '1h' },
    { id: 'nested', skill: 'inner' },
  ]).finally(() => delete catalog.of);
  expect(statesOf(started)).toEqual({ nap: 'working', 'nested.inner': 'completed' });

  const events = [];
  for await (const event of serverSentEvents(await network.fetch(`/api/v1/runs/${started.taskId}/events?until=wait`)))
    events.push(event);
  expect(JSON.parse(events.at(-1).data).run.waitingFor).toMatchObject([{ kind: 'sleep', key: 'nap' }]);
});

it('shows waits and undos in the graph', async () => {
  const { steps } = await save([{ id: 'nap', sleep: '3d' }, act('pay', { undo: { skill: 'refund', input: 1 } })]);
  expect(steps).toMatchObject([{ wait: 'sleep' }, { skill: 'act', undo: 'refund' }]);
});

it.each([
  ['steps[1].skill', {}],
  ['steps[1].sleep', { skill: 'act', sleep: '1h' }],
  ['steps[1].sleep', { sleep: 5 }],
  ['steps[1].retry', { sleep: '1h', retry: 2 }],
  ['steps[1].forEach', { callback: {}, forEach: [1] }],
  ['steps[1].approval.scope', { approval: { text: 'Pay?' } }],
  ['steps[1].approval.text', { approval: { text: '${steps.back.url}', scope: 'pay' } }],
  ['steps[1].undo.input', { skill: 'act', undo: { skill: 'act' } }],
  ['steps[1].undo.input', { skill: 'act', undo: { skill: 'act', input: '${steps.back.data}' } }],
])('refuses to save a mistake at %s: %j', async (path, step) => {
  const body = {
    steps: [
      { id: 'back', callback: {} },
      { id: 'wrong', ...step },
    ],
  };
  const { errors } = await problemIn(await network.fetch('/api/v1/workflows/wrong', { method: 'PUT', body }));
  expect(errors).toMatchObject([{ path }]);
});
