import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { eventually, freePorts } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { listen } from '../support/listen.js';
import { Installation, type Json } from './installation.js';

const folder = mkdtempSync(join(tmpdir(), 'rookery-upgrade-'));
// As root, embedded PostgreSQL runs as nobody.
chmodSync(folder, 0o755);

const deliveries: { authorization?: string; body: string }[] = [];
const receiver = createServer((request, response) => {
  void text(request).then((body) => {
    deliveries.push({ authorization: request.headers.authorization, body });
    response.end();
  });
});

let released: Installation;
let current: Installation;
/** By the name of their payment. */
const tasks: Record<string, Json> = {};
const runs: Record<string, Json> = {};
/** What the released commit answered, by the path of the REST API. */
const answers = new Map<string, Json>();
let client: { id: string; secret: string };
let booking: { bookingId: string };
let webhook: { id: string; taskId: string };
let auditRows: { id: string }[];
let auditHead: string;

const ledger = () =>
  readFileSync(join(folder, 'ledger'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const effectsOf = (payment: string, effect: string) =>
  ledger().filter((entry) => entry.payment === payment && entry.effect === effect);

const ask = (on: Installation, payment: string, wait = true) =>
  on.api('/ask', { text: payment, skill: 'payments/pay', wait }, { headers: { 'idempotency-key': payment } });
const runWorkflow = (on: Installation, first: string, second: string) =>
  on.api('/workflows/twice/runs', { input: { first, second } });
const ended = (on: Installation, { taskId }: { taskId: string }) =>
  eventually(async () => {
    const run = await on.api(`/runs/${taskId}`);
    return run.state !== 'working' && run;
  });
const retry = async (on: Installation, run: { taskId: string }) =>
  ended(on, await on.api(`/runs/${run.taskId}/retry`, {}));

async function writeRecords(): Promise<void> {
  const steps = [
    { id: 'first', skill: 'payments/pay', input: '${input.first}' },
    { id: 'second', needs: ['first'], skill: 'payments/pay', input: '${input.second}' },
  ];
  await released.api('/workflows/twice', { description: 'Pays once', steps: [steps[0]] }, { method: 'PUT' });
  await released.api('/workflows/twice', { description: 'Pays twice', steps }, { method: 'PUT' });
  client = await released.api('/clients', { name: 'billing', scopes: ['a2a'] });
  const date = new Date(Date.now() + 7 * 86_400_000).toISOString().slice(0, 10);
  runs.booking = await released.api('/ask', { skill: 'book_ticket', data: { from: 'Beijing', to: 'Wuhan', date } });
  booking = runs.booking.steps[0].data;
}

async function writeWorkAtRest(): Promise<void> {
  tasks.finished = await released.send('finished', { messageId: 'finished' });
  tasks.waiting = await released.send('waiting');
  const authentication = { scheme: 'Bearer', credentials: 'a-secret' };
  const { url } = await listen(receiver);
  webhook = await released.call('CreateTaskPushNotificationConfig', { taskId: tasks.waiting.id, url, authentication });

  for (const name of ['finished-run', 'waiting-run', 'failed-run', 'failed-twice'])
    runs[name] = await ask(released, name);
  runs.retry = await retry(released, runs['failed-twice']);
  runs['waiting-step'] = await runWorkflow(released, 'before-a-question', 'waiting-step');
  runs['failed-step'] = await runWorkflow(released, 'before-a-failure', 'failed-step');
  const namesIn = (state: string) => Object.keys(runs).filter((name) => runs[name].state === state);
  expect(namesIn('completed')).toEqual(['booking', 'finished-run']);
  expect(namesIn('input-required')).toEqual(['waiting-run', 'waiting-step']);
  expect(namesIn('failed')).toEqual(['failed-run', 'failed-twice', 'retry', 'failed-step']);

  const paths = [
    ...Object.values(runs).map(({ taskId }) => `/runs/${taskId}`),
    ...(await released.api('/tasks?limit=500')).items.map(({ id }) => `/tasks/${id}`),
    '/workflows/twice',
    '/clients',
  ];
  for (const path of paths) answers.set(path, await released.api(path));
}

async function writeWorkInProgress(): Promise<void> {
  tasks.interrupted = await released.send('interrupted', { wait: false });
  tasks['interrupted-wire'] = await released.send('interrupted-wire', { skill: 'wire', wait: false });
  runs['interrupted-run'] = await ask(released, 'interrupted-run', false);
  await eventually(
    () => ledger().filter(({ payment, effect }) => payment.includes('interrupted') && effect !== 'pay').length === 3,
  );
  tasks.queued = await released.send('queued', { wait: false });
  expect(tasks.queued.status.state).toBe('TASK_STATE_SUBMITTED');
}

beforeAll(async () => {
  const [port] = await freePorts(103);
  released = new Installation('released', resolve(process.env.RELEASED_BUILD!), folder, port);
  current = new Installation('current', process.cwd(), folder, port);
  await released.start();
  await writeRecords();
  await writeWorkAtRest();
  await writeWorkInProgress();
  auditRows = (await released.api('/audit?limit=500')).items;
  auditHead = await eventually(async () => (await released.api('/audit/verify', {})).head ?? false);
  await released.kill();
  await current.start();
}, 180_000);

afterAll(async () => {
  await released?.kill();
  await current?.kill();
  receiver.close().closeAllConnections();
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});

/** A step that was recorded before the upgrade has not run again, and one that was not has kept its key. */
function expectPaidOnce(payment: string): void {
  const [pays, settles] = [effectsOf(payment, 'pay'), effectsOf(payment, 'settle')];
  expect(pays).toHaveLength(1);
  expect(new Set(settles.map(({ key }) => key)).size).toBe(1);
  expect(settles.filter(({ side }) => side === 'current')).toHaveLength(1);
}

const taskEnds = (payment: string, state: string) =>
  eventually(async () => {
    const task = await current.call('GetTask', { id: tasks[payment].id });
    expect(task.status.state).toBe(state);
    return task;
  });

describe('what the released commit stored', () => {
  it('reads back whole', async () => {
    for (const [path, answer] of answers) {
      expect.soft(await current.api(path), path).toMatchObject(answer);
    }
    for (const task of [tasks.finished, tasks.waiting]) {
      expect(await current.call('GetTask', { id: task.id })).toMatchObject(task);
    }
    expect(
      await current.call('GetTaskPushNotificationConfig', { taskId: webhook.taskId, id: webhook.id }),
    ).toMatchObject(webhook);
    const { items } = await current.api('/audit?limit=500');
    for (const row of auditRows) expect(items.find(({ id }) => id === row.id)).toMatchObject(row);
  });

  it('still deduplicates a message and a request', async () => {
    expect((await current.send('finished', { messageId: 'finished' })).id).toBe(tasks.finished.id);
    expect((await ask(current, 'finished-run')).taskId).toBe(runs['finished-run'].taskId);
    expect([...effectsOf('finished', 'pay'), ...effectsOf('finished-run', 'pay')]).toHaveLength(2);
  });

  it("still accepts a client's secret", async () => {
    const body = new URLSearchParams({ grant_type: 'client_credentials' });
    const headers = { authorization: `Basic ${btoa(`${client.id}:${client.secret}`)}` };
    const response = await fetch(`${current.url}/oauth/token`, { method: 'POST', headers, body });
    expect(await response.json()).toMatchObject({ access_token: expect.any(String) });
  });

  it('has the booking', async () => {
    const { steps } = await current.api('/ask', { skill: 'list_bookings', text: 'My bookings' });
    expect(steps[0].data).toEqual({ bookings: [booking] });
  });
});

describe('the work that it left', () => {
  it.each(['interrupted', 'queued'])('finishes the %s task', async (payment) => {
    const task = await taskEnds(payment, 'TASK_STATE_COMPLETED');
    expect(task.artifacts).toMatchObject([{ parts: [{ text: `Paid ${payment}` }] }]);
    expectPaidOnce(payment);
  });

  it('fails the interrupted task whose effects are unknown, and does not run it again', async () => {
    await taskEnds('interrupted-wire', 'TASK_STATE_FAILED');
    expect(effectsOf('interrupted-wire', 'wire')).toHaveLength(1);
  });

  it('finishes the interrupted run', async () => {
    expect(await ended(current, runs['interrupted-run'])).toMatchObject({ answer: 'Paid interrupted-run' });
    expectPaidOnce('interrupted-run');
  });

  it('finishes the waiting task, and tells its webhook', async () => {
    expect((await current.send('yes', { taskId: tasks.waiting.id })).status.state).toBe('TASK_STATE_COMPLETED');
    expectPaidOnce('waiting');
    await expect
      .poll(() => deliveries.find(({ body }) => body.includes('TASK_STATE_COMPLETED'))?.authorization)
      .toBe('Bearer a-secret');
  });

  it.each(['waiting-run', 'waiting-step'])('finishes the %s on its answer', async (payment) => {
    const run = await current.api('/ask', { text: 'yes', taskId: runs[payment].taskId });
    expect(run).toMatchObject({ state: 'completed', answer: `Paid ${payment}` });
    expectPaidOnce(payment);
  });

  it.each(['failed-run', 'failed-step'])('retries the %s', async (payment) => {
    expect(await retry(current, runs[payment])).toMatchObject({ state: 'completed', answer: `Paid ${payment}` });
    expectPaidOnce(payment);
  });

  it('knows the retry that a run already had, and carries on from that one', async () => {
    const before = effectsOf('failed-twice', 'pay');
    expect((await retry(current, runs['failed-twice'])).taskId).toBe(runs.retry.taskId);
    expect(await retry(current, runs.retry)).toMatchObject({ state: 'completed', answer: 'Paid failed-twice' });
    expect(effectsOf('failed-twice', 'pay')).toEqual(before);
    const [last, again] = effectsOf('failed-twice', 'settle').slice(-2);
    expect(again).toEqual({ ...last, side: 'current' });
  });

  it("repeats none of a workflow's finished steps", () => {
    const repeats = ledger().filter(({ side, payment }) => side === 'current' && payment.startsWith('before-'));
    expect(repeats).toEqual([]);
  });
});

describe('afterwards', () => {
  it('runs the saved workflow', async () => {
    expect(await runWorkflow(current, 'one', 'two')).toMatchObject({ answer: 'Paid two', workflow: { version: 2 } });
  });

  it('erases the rows of a table that the released commit marked', async () => {
    const { owner: subject } = answers.get(`/tasks/${runs.booking.taskId}`);
    // The booking, and the two versions of the workflow.
    expect(await current.api('/erasures', { subject })).toMatchObject({ rows: 3 });
  });

  it('has an audit chain that goes on from the released head', async () => {
    expect(await current.rookery('audit', 'verify', '--head', auditHead)).toContain('The audit log is intact');
  });
});
