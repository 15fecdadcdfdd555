import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { afterAll, beforeEach, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import type { Page, Run, UndeliveredWebhook } from '#api';
import { Feed } from '#runtime';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import probe from '../apps/agents/probe/src/main.js';
import { run as rookery } from '../apps/cli/test/cli.js';
import orchestrator from '../apps/orchestrator/src/main.js';
import { Expression } from '../apps/orchestrator/src/workflows/expressions/expression.js';
import { cardOf, times } from '../bench/sharing/tenant.js';
import { gate } from './support/gate.js';
import { listen } from './support/listen.js';

/** Receives webhooks and serves cards. The first part of a path says how it behaves. */
const seen: { name: string; eventId?: string }[] = [];
const hanging = new Set(['hangs']);
const failing = new Set<string>();
const server = createServer((request, response) => {
  const name = request.url!.split('/')[1]!;
  if (failing.has(name)) return void response.writeHead(500).end();
  seen.push({ name, eventId: request.headers['rookery-event-id']?.toString() });
  if (!hanging.has(name))
    response.setHeader('content-type', 'application/json').end(cardOf(name, `${peer.url}/${name}`));
});
const peer = await listen(server);
const requestsTo = (name: string) => seen.filter((request) => request.name === name);

let network: TestNetwork;
let a: { token: string };
let b: { token: string };

beforeAll(async () => {
  const env = {
    MAX_STREAMS: '64',
    DATABASE_POOL_SIZE: '2',
    PUSH_ALLOW_HOSTS: peer.host,
    PUSH_ALLOW_PUBLIC: 'false',
    PUSH_TIMEOUT: '10m',
    PUSH_BACKOFF: '10ms',
    PUSH_MAX_ATTEMPTS: '2',
    CONNECT_TIMEOUT: '5m',
    HEALTH_CHECK_INTERVAL: '200ms',
  };
  network = await startNetwork({ apps: [orchestrator, probe], env });
  [a, b] = [await admin('a'), await admin('b')];
});
afterAll(async () => {
  server.close().closeAllConnections();
  await network.close();
});

beforeEach(() => eventually(() => network.app('probe').nest.get(Feed).streams.used === 0));

const admin = async (tenant: string, sub = 'ada') => ({
  token: await network.token({ sub, tenant, scope: 'a2a admin' }),
});

async function sendWithWebhook(name: string, caller: object): Promise<string> {
  const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: 'Hello' }] };
  const configuration = { returnImmediately: true, taskPushNotificationConfig: { url: `${peer.url}/${name}` } };
  return (await network.call<{ task: { id: string } }>('probe', 'SendMessage', { message, configuration }, caller)).task
    .id;
}

it('opens streams for others while one user holds all that they can get', async () => {
  const subscriber = async (caller: { token: string }) => {
    const { taskId } = await network.send('probe', { script: { ask: 'Ready?' } }, caller);
    return async () => {
      const options = { ...caller, url: network.app('probe').url, headers: { 'a2a-version': '1.0' } };
      const response = await network.fetch(`/agents/probe/tasks/${taskId}:subscribe`, options);
      onTestFinished(() => response.body?.cancel());
      return response.status;
    };
  };
  const [ofA, ofColleague, ofB] = await Promise.all([a, await admin('a', 'bob'), b].map(subscriber));
  const statuses = await times(100, ofA!);
  expect(statuses.filter((status) => status === 200).length).toBeGreaterThanOrEqual(58);
  expect([await ofA!(), await ofColleague!(), await ofB!()]).toEqual([503, 200, 200]);
});

it("answers probes while every read is busy, and serves another tenant's read before a user's backlog", async () => {
  const [ofA, ofB] = [await network.send('probe', 'Hello', a), await network.send('probe', 'Hello', b)];
  const { reads } = network.database;
  const [first, rest] = [gate(), gate()];
  const userA = { tenant: 'a', subject: 'ada' };
  const backlog = times(1002, (nth) => reads.run(userA, () => (nth < 2 ? first : rest).opened));
  onTestFinished(() => rest.open());
  await expect(network.getTask('probe', ofA.taskId!, a)).rejects.toThrow(/503.*Too many of your reads/);
  expect((await network.fetch('/health/ready')).status).toBe(200);

  const listed = network.json<Page<{ id: string }>>('/api/v1/tasks?limit=1', b);
  await eventually(() => reads.waitingOf({ tenant: 'b', subject: 'ada' }) === 1);
  first.open();
  expect((await listed).items).toMatchObject([{ id: ofB.taskId }]);
  rest.open();
  await backlog;
});

it('keeps the events that a webhook never took, shows them to its tenant alone, and sends them again', async () => {
  failing.add('down');
  const taskId = await sendWithWebhook('down', a);
  const undelivered = async (caller: object) =>
    (await network.json<Page<UndeliveredWebhook>>('/api/v1/webhooks/undelivered', caller)).items;
  const caughtUp = `SELECT FROM rookery.push_configs p JOIN rookery.tasks t ON t.id = task_id WHERE t.id = $1 AND state = 'completed' AND cursor = seq`;
  await eventually(async () => (await network.database.query(caughtUp, [taskId])).length > 0);
  expect(await undelivered(a)).toMatchObject([{ taskId, afterEvent: 0, problem: 'it answered 500' }]);
  expect(await undelivered(b)).toEqual([]);
  expect(await network.json('/api/v1/webhooks/resend', { ...b, body: { taskId } })).toEqual({ webhooks: 0 });

  failing.clear();
  const cli = (...args: string[]) =>
    rookery(tmpdir(), ['webhooks', ...args, '--url', network.url], { env: { ROOKERY_TOKEN: a.token } });
  expect((await cli('list')).stdout).toContain(taskId);
  expect((await cli('resend', taskId)).stdout).toContain('1 webhook(s)');
  await eventually(() => expect(requestsTo('down').map(({ eventId }) => eventId)).toEqual(['1', '2', '3']));
  expect(await undelivered(a)).toEqual([]);
  expect(await network.database.query(`SELECT tenant FROM rookery.audit_logs WHERE action = 'webhook.resent'`)).toEqual(
    [{ tenant: 'a' }],
  );
});

it("delivers a tenant's webhook while 200 of another's hang", async () => {
  await times(200, () => sendWithWebhook('hangs', a));
  await eventually(() => requestsTo('hangs').length >= 58);
  await sendWithWebhook('prompt', b);
  await eventually(() => expect(requestsTo('prompt')).toHaveLength(3));
  await network.database.query('DELETE FROM rookery.push_configs');
});

it("checks a shared agent's health while 1,000 instances of a tenant's hang", async () => {
  await network.json('/api/v1/agents', { body: { url: `${peer.url}/shared` } });
  await network.json('/api/v1/agents', { ...a, body: { url: `${peer.url}/stuck` } });
  hanging.add('stuck');
  await network.database.query(
    `INSERT INTO rookery.agent_instances
     SELECT (jsonb_populate_record(i, jsonb_build_object('card_url', card_url || '?' || n))).*
     FROM rookery.agent_instances i, generate_series(1, 999) n WHERE agent = 'stuck'`,
  );
  await eventually(() => requestsTo('stuck').length >= 180);
  const before = requestsTo('shared').length;
  await eventually(() => expect(requestsTo('shared').length).toBeGreaterThanOrEqual(before + 2));
  await network.database.query(`DELETE FROM rookery.agent_instances WHERE agent = 'stuck'`);
});

it("serves others between a run's expressions, and evaluates none once it is canceled", async () => {
  const save = (name: string, steps: object[], caller: object) =>
    network.json(`/api/v1/workflows/${name}`, { ...caller, method: 'PUT', body: { steps } });
  const when = '${input.list.exists(x, input.list.exists(y, x + y < 0))}';
  await save(
    'costly',
    Array.from({ length: 300 }, (_, n) => ({ id: `s${n}`, skill: 'probe', when })),
    a,
  );
  for (const caller of [a, b]) await save('cheap', [{ id: 'none', skill: 'probe', when: '${false}' }], caller);
  const evaluate = vi.spyOn(Expression.prototype, 'evaluate');
  onTestFinished(() => evaluate.mockRestore());
  const evaluated = () =>
    evaluate.mock.contexts.filter((expression) => (expression as Expression).source.includes('exists')).length;
  const cheap = async (caller: object) =>
    (await network.json<Run>('/api/v1/workflows/cheap/runs', { ...caller, body: {} })).state;

  const input = { list: Array.from({ length: 250 }, (_, n) => n) };
  const { taskId } = await network.json<Run>('/api/v1/workflows/costly/runs', { ...a, body: { input, wait: false } });
  await eventually(() => evaluated() > 0);
  expect(await cheap(b)).toBe('completed');
  await network.json(`/api/v1/runs/${taskId}/cancel`, { ...a, body: {} });
  const atCancel = evaluated();
  expect(atCancel).toBeLessThan(300);
  // It takes turns with whatever of the same user's is still to be evaluated.
  expect(await cheap(a)).toBe('completed');
  expect(evaluated()).toBe(atCancel);
});
