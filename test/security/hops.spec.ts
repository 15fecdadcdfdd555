import { randomUUID } from 'node:crypto';
import { eventually, type Run, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { DelegationTokens, enrolmentOf, environmentFor } from '#auth';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { badTokens } from './bad-tokens.js';
import { concierge, desk, doorbell } from './booking-apps.js';

const logged: string[] = [];
/** Every token and secret that the tests handle, besides the network's own. */
const secrets: string[] = [];
let network: TestNetwork;
let reader: string;
let booker: string;

const bookings = async (subject: string) =>
  (await network.database.query(`SELECT FROM rookery.tasks WHERE skill = 'book' AND subject = $1`, [subject])).length;

const WAYS: Record<string, (token: string) => Promise<string>> = {
  directly: async (token) => (await network.send('desk', 'a seat', { token, skill: 'book' })).text,
  'through the orchestrator': async (token) => (await network.ask('Book a theatre seat', { token })).answer,
  'through a workflow': async (token) =>
    (await network.json<Run>('/api/v1/workflows/night/runs', { token, body: {} })).answer,
  'through another agent': async (token) => (await network.send('concierge', 'now', { token })).text,
};

beforeAll(async () => {
  for (const stream of [process.stdout, process.stderr]) {
    vi.spyOn(stream, 'write').mockImplementation((text) => logged.push(String(text)) > 0);
  }
  network = await startNetwork({
    apps: [orchestrator, desk, concierge],
    env: { LOG_LEVEL: 'debug', PUSH_ALLOW_PUBLIC: 'false' },
  });
  reader = await network.token({ sub: 'reader' });
  booker = await network.token({ sub: 'booker', scope: 'a2a tickets:book' });
  const steps = [{ id: 'errand', skill: 'errand', input: 'now' }];
  await network.json('/api/v1/workflows/night', { method: 'PUT', body: { description: 'A night out', steps } });
});

afterAll(async () => {
  await network.close();
  vi.restoreAllMocks();
});

describe('booking', () => {
  it.each(Object.entries(WAYS))('%s needs tickets:book, and a refusal says so', async (_way, book) => {
    expect(await book(reader).catch(String)).toContain('tickets:book');
    expect(await bookings('reader')).toBe(0);
    expect(await book(booker)).toContain('booked for booker');
  });

  it("works for a task that goes on after the user's token has expired", async () => {
    const brief = await network.token({ sub: 'late', scope: 'a2a tickets:book', ttl: '2s' });
    const reply = network.send('concierge', 'later', { token: brief });
    await eventually(async () => expect((await network.fetch('/api/v1/agents', { token: brief })).status).toBe(401));
    doorbell.emit('ring');
    expect((await reply).text).toBe('booked for late through concierge');
  });
});

describe('an app', () => {
  it('cannot call a skill that it did not declare', async () => {
    const reply = await network.send('concierge', 'hold', { token: booker });
    expect([reply.state, reply.text]).toEqual(['failed', expect.stringContaining('desk/hold')]);
  });

  it("sees only those of a user's tasks that it created", async () => {
    const caller = { tenant: 'default', issuer: 'rookery', subject: 'booker', scopes: ['a2a'], actors: [] };
    const token = await network
      .app('concierge')
      .nest.get(DelegationTokens)
      .issue({ caller, from: 'concierge', to: 'desk' });
    secrets.push(token);
    const count = async (token: string) =>
      (await network.call<{ totalSize: number }>('desk', 'ListTasks', {}, { token })).totalSize;
    expect([await count(token), await count(booker)]).toEqual([2, 4]);
  });

  it('passes on only the scopes of its grant, and nothing once it is revoked', async () => {
    const { name, ...grant } = enrolmentOf(network.secrets, {
      name: 'concierge',
      agents: ['concierge'],
      calls: ['desk/book'],
    });
    const errand = async () => (await network.send('concierge', 'now', { token: booker })).text;
    await network.json(`/api/v1/enrolments/${name}`, { method: 'PUT', body: { ...grant, scopes: [] } });
    await eventually(async () => expect(await errand()).toContain('tickets:book'));
    await network.json(`/api/v1/enrolments/${name}`, { method: 'PUT', body: grant });
    await eventually(async () => expect(await errand()).toContain('booked'));
    await network.fetch(`/api/v1/enrolments/${name}`, { method: 'DELETE' });
    await eventually(async () => expect(await errand()).not.toContain('booked'));
  });
});

it('records a webhook whether it comes with a message or later, and its removal, without its URL', async () => {
  const token = await network.token({ sub: 'hooked' });
  const call = <Result>(method: string, params: object) => network.call<Result>('desk', method, params, { token });
  const url = 'https://hooks.test/';
  const message = { messageId: 'hooked', role: 'ROLE_USER', parts: [{ text: 'Hold a seat' }] };
  const request = { message, configuration: { taskPushNotificationConfig: { url } } };
  const { task } = await call<{ task: { id: string } }>('SendMessage', request);
  const webhook = { taskId: task.id, id: 'later' };
  await call('CreateTaskPushNotificationConfig', { ...webhook, url });
  // Repeats change nothing, so they add no row.
  await call('SendMessage', request);
  for (const _ of [1, 2]) await call('DeleteTaskPushNotificationConfig', webhook);

  const row = { subject: 'hooked', agent: 'desk', traceId: expect.any(String), detail: null };
  expect(await network.json(`/api/v1/audit?action=webhook&taskId=${task.id}`)).toMatchObject({
    items: ['created', 'created', 'deleted'].map((change) => ({ ...row, action: `webhook.${change}` })),
  });
});

it("gives an administrative change its request's trace id", async () => {
  const traceId = randomUUID().replaceAll('-', '');
  const headers = { traceparent: `00-${traceId}-${traceId.slice(16)}-00` };
  await network.json('/api/v1/clients', { headers, body: { name: 'traced' } });
  await network.json('/api/v1/agents/desk', { headers, method: 'PATCH', body: { timeout: '50s' } });
  await network.fetch('/api/v1/workflows/night', { headers, method: 'DELETE' });
  const { items } = await network.json<{ items: { action: string }[] }>(`/api/v1/audit?traceId=${traceId}`);
  expect(items.map(({ action }) => action.split('.')[0])).toEqual(['client', 'agent', 'workflow']);
});

it('leaves no token or secret in the database or the logs', async () => {
  const client = await network.json<{ id: string; secret: string }>('/api/v1/clients', { body: { name: 'crm' } });
  const [wrongSecret, hookToken, hookPassword] = [randomUUID(), randomUUID(), randomUUID()];
  for (const client_secret of [client.secret, wrongSecret]) {
    const body = new URLSearchParams({ grant_type: 'client_credentials', client_id: client.id, client_secret });
    await fetch(`${network.url}/oauth/token`, { method: 'POST', body });
  }
  const { taskId } = await network.send('desk', 'a seat', { token: booker, skill: 'hold' });
  const webhook = {
    url: 'https://hooks.test/',
    token: hookToken,
    authentication: { scheme: 'Basic', credentials: hookPassword },
  };
  await network.call('desk', 'CreateTaskPushNotificationConfig', { taskId, ...webhook }, { token: booker });
  for (const token of Object.values(await badTokens(network.secrets))) await network.fetch('/api/v1/agents', { token });
  await eventually(async () =>
    expect(await network.json('/api/v1/audit/verify', { body: {} })).toMatchObject({ intact: true, unsealed: 0 }),
  );

  const tables = await network.database.query<{ name: string }>(
    `SELECT tablename AS name FROM pg_tables WHERE schemaname = 'rookery'`,
  );
  const rows = await Promise.all(
    tables.map(({ name }) => network.database.query(`SELECT t::text FROM rookery.${name} t`)),
  );
  const [dump, logs] = [JSON.stringify(rows), logged.join('')];
  expect(dump).toContain('booked for booker');
  expect(logs).toContain('Audit log sealed');

  const appKeys = Object.keys(network.apps).map((name) => environmentFor(network.secrets, name).AUTH_APP_KEY as string);
  secrets.push(reader, booker, client.secret, wrongSecret, hookToken, hookPassword, ...appKeys);
  secrets.push(network.secrets.rootKey, network.secrets.dataKey, new URL(network.databaseUrl).password);
  for (const text of [dump, logs]) {
    expect(secrets.filter((secret) => text.includes(secret))).toEqual([]);
    // Any JWT at all, such as those that the apps made for each other.
    expect(text).not.toMatch(/eyJ[\w-]+\.eyJ/);
  }
});
