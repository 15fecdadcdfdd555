import { randomUUID } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import { readdirSync } from 'node:fs';
import { Client, credentials } from '@grpc/grpc-js';
import type { FastifyInstance } from 'fastify';
import type { App } from 'rookery';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { DelegationTokens } from '#auth';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { A2A_CALLS, type A2aCall, type Attempt, type Outcome, outcomeOf, WEBHOOK_ID } from './a2a-calls.js';
import { badTokens } from './bad-tokens.js';
import { concierge, desk } from './booking-apps.js';
import { PERMISSIONS } from './permissions.js';

const AGENTS = new URL('../../apps/agents/', import.meta.url);
const SCOPES = ['a2a', 'admin', 'operator', 'audit:read', 'tickets:book'];
const ANN = { tenant: 'acme', issuer: 'rookery', subject: 'ann', scopes: SCOPES, actors: [] };

/** Each route that Fastify was given, by whatever means, and the first app that has it. */
const served = new Map<string, FastifyInstance>();
subscribe('fastify.initialization', (message) => {
  const { fastify } = message as { fastify: FastifyInstance };
  fastify.addHook('onRoute', ({ method, url }) => {
    const verbs = [method].flat().filter((verb) => verb !== 'HEAD');
    const path = url
      .replace(/\*\w*$/, '*')
      .replace(/^\/docs\/.+/, '/docs/*')
      .replace(/(?<=.)\/$/, '');
    for (const verb of verbs.length > 4 ? ['ALL'] : verbs)
      if (!served.has(`${verb} ${path}`)) served.set(`${verb} ${path}`, fastify);
  });
});

let network: TestNetwork;
let grpc: Client;
let refused: Record<string, string | undefined>;
let appToken: string;
let ann: string;
let strangers: { bob: string; otherAnn: string; otherAdmin: string };
/** What ann's tenant owns. */
let owned: { task: string; run: string; client: string; workflow: string };

beforeAll(async () => {
  const names = readdirSync(AGENTS).filter((name) => name !== 'conformance');
  const load = async (name: string) =>
    ((await import(new URL(`${name}/src/main.ts`, AGENTS).href)) as { default: App }).default;
  network = await startNetwork({
    apps: [orchestrator, desk, concierge, ...(await Promise.all(names.map(load)))],
    env: { AUTH_FAILURES_PER_SECOND: '100000', PUSH_ALLOW_PUBLIC: 'false' },
  });
  grpc = new Client(`127.0.0.1:${Number(new URL(network.app('desk').url).port) + 1}`, credentials.createInsecure());

  const delegation = network.app('orchestrator').nest.get(DelegationTokens);
  const forAnother = await delegation.issue({ caller: ANN, from: 'orchestrator', to: 'concierge' });
  refused = { ...(await badTokens(network.secrets)), 'delegated for another agent': forAnother };
  appToken = await delegation.forApp();
  ann = await network.token({ sub: 'ann', tenant: 'acme', scope: 'a2a admin' });
  strangers = {
    bob: await network.token({ sub: 'bob', tenant: 'acme' }),
    otherAnn: await network.token({ sub: 'ann', tenant: 'globex' }),
    otherAdmin: await network.token({ sub: 'eve', tenant: 'globex', scope: 'a2a admin audit:read' }),
  };

  const token = ann;
  const steps = [{ id: 'hold', skill: 'desk/hold', input: 'a seat' }];
  await network.json('/api/v1/workflows/night-out', { token, method: 'PUT', body: { description: 'Holds', steps } });
  owned = {
    task: await heldTask(),
    run: (await network.json<{ taskId: string }>('/api/v1/workflows/night-out/runs', { token, body: {} })).taskId,
    client: (await network.json<{ id: string }>('/api/v1/clients', { token, body: { name: 'crm' } })).id,
    workflow: 'night-out',
  };
}, 120_000);

afterAll(async () => {
  grpc.close();
  await network.close();
});

/** A task of ann's that waits for her answer, with a webhook. */
async function heldTask(): Promise<string> {
  const taskId = (await network.send('desk', 'a seat', { token: ann, skill: 'hold' })).taskId as string;
  const webhook = { taskId, id: WEBHOOK_ID, url: 'https://hooks.test/' };
  await network.call('desk', 'CreateTaskPushNotificationConfig', webhook, { token: ann });
  return taskId;
}

async function statusesOf(tokens: Record<string, string | undefined>, attempt: (token?: string) => Promise<Outcome>) {
  const entries = Object.entries(tokens).map(async ([name, token]) => [name, (await attempt(token)).status] as const);
  return Object.fromEntries(await Promise.all(entries));
}

const all = (tokens: object, status: number) => Object.fromEntries(Object.keys(tokens).map((name) => [name, status]));
const without = (scopes: string[]) => network.token({ sub: 'ann', scope: SCOPES.filter((s) => !scopes.includes(s)) });

function expectNothingOfAnn({ text }: Outcome): void {
  for (const secret of [...Object.values(owned), 'acme']) expect(text).not.toContain(secret);
}

/** A stranger's answer about `id` is the one about an id that nobody has. */
async function expectHidden(id: string, attempt: (id: string) => Promise<Outcome>): Promise<void> {
  const invented = id.slice(0, -4) + (id.endsWith('0000') ? '1111' : '0000');
  const [real, unreal] = [await attempt(id), await attempt(invented)];
  // A card is signed anew each time.
  const plain = ({ status, text }: Outcome) => [
    status,
    text.replaceAll(id, invented).replace(/"signature":"[^"]+"/, ''),
  ];
  expect(plain(real)).toEqual(plain(unreal));
  expectNothingOfAnn(unreal);
}

function overA2a(call: A2aCall, attempt: Partial<Attempt>): Promise<Outcome> {
  return call.make({ url: `${network.app('desk').url}/agents/desk`, grpc, ...attempt });
}

/** Calls a route on the first app that has it, with `id` for each of its parameters. */
async function overHttp(route: string, token?: string, id: string = randomUUID()): Promise<Outcome> {
  const [verb, path] = route.split(' ') as [string, string];
  const app = Object.entries(network.apps).find(([, { nest }]) => nest.getHttpServer() === served.get(route)?.server);
  const [name, { url }] = app as NonNullable<typeof app>;
  const filled = path.replace(':agent', name).replace(':version', '1').replace(/:\w+/, id).replace('*', 'tasks');
  const body = verb.startsWith('P') && { body: '{}' };
  const headers = {
    ...(body && { 'content-type': 'application/json' }),
    ...(token && { authorization: `Bearer ${token}` }),
  };
  return outcomeOf(await fetch(url + filled, { method: verb === 'ALL' ? 'GET' : verb, headers, ...body }));
}

const isAdmitted = ({ status }: Outcome) => status !== 401 && status !== 403 && status < 500;

describe('every A2A operation, on every binding and version', () => {
  it.each(A2A_CALLS)('$name serves the owner of a task, and nobody else', async (call) => {
    const taskId = owned.task;
    const tokens = { ...refused, "an app's own": appToken };
    expect(await statusesOf(tokens, (token) => overA2a(call, { token, taskId }))).toEqual(all(tokens, 401));
    const unscoped = await overA2a(call, { token: await without(['a2a']), taskId });
    expect(unscoped).toEqual({ status: 403, text: expect.stringContaining('Missing scope: a2a') });

    for (const token of Object.values(strangers))
      await expectHidden(taskId, (id) => overA2a(call, { token, taskId: id }));

    const onlyReads = /^(Get|List|Subscribe)/.test(call.operation);
    const own = await overA2a(call, { token: ann, taskId: onlyReads ? taskId : await heldTask() });
    expect(own).toEqual({ status: 200, text: expect.not.stringContaining('"error"') });
  });

  const sends = A2A_CALLS.filter(({ operation }) => operation.startsWith('Send'));
  it.each(sends)("$name needs a skill's own scope, and names it", async (call) => {
    const outcome = await overA2a(call, { token: await without(['tickets:book']), skill: 'book' });
    expect(outcome).toEqual({ status: 403, text: expect.stringContaining('tickets:book') });
  });
});

describe('every HTTP route of every app', () => {
  const declared = Object.entries(PERMISSIONS);
  const routesFor = (kind: 'public' | 'app') => declared.filter(([, needs]) => needs === kind).map(([route]) => route);
  const scoped = declared.filter((entry): entry is [string, string[]] => Array.isArray(entry[1]));

  it('has its permission declared', () => {
    expect([...served.keys()].sort()).toEqual(Object.keys(PERMISSIONS).sort());
  });

  it.each(routesFor('public'))('%s is public', async (route) => {
    expect(await overHttp(route)).toSatisfy(isAdmitted);
  });

  it.each(routesFor('app'))('%s is for enrolled apps', async (route) => {
    expect(await statusesOf(refused, (token) => overHttp(route, token))).toEqual(all(refused, 401));
    expect((await overHttp(route, await network.token())).status).toBe(403);
    expect(await overHttp(route, appToken)).toSatisfy(isAdmitted);
  });

  it.each(scoped)('%s needs one of %j', async (route, scopes) => {
    const tokens = { ...refused, "an app's own": appToken };
    expect(await statusesOf(tokens, (token) => overHttp(route, token))).toEqual(all(tokens, 401));
    const unscoped = await overHttp(route, await without(scopes));
    const isRefused = ({ status, text }) => status === 403 && text.includes(scopes[0]);
    expect(unscoped).toSatisfy(scopes.length === 0 ? isAdmitted : isRefused);
    for (const scope of scopes) {
      expect(await overHttp(route, await network.token({ sub: 'cy', tenant: 'initech', scope }))).toSatisfy(isAdmitted);
    }
    expectNothingOfAnn(await overHttp(route, strangers.otherAdmin));
  });

  it.each(scoped.filter(([route]) => route.includes('/:')))("%s hides what is another's", async (route) => {
    for (const id of Object.values(owned)) await expectHidden(id, (id) => overHttp(route, strangers.otherAdmin, id));
    await expectHidden(owned.run, (id) => overHttp(route, strangers.bob, id));
    expect((await overHttp(route, strangers.otherAnn, owned.run)).text).not.toContain('Confirm?');
  });
});

it("has left all that is ann's as it was", async () => {
  const token = ann;
  expect((await network.getTask('desk', owned.task, { token })).state).toBe('input-required');
  expect(await network.json(`/api/v1/runs/${owned.run}`, { token })).toMatchObject({ state: 'input-required' });
  expect(await network.json('/api/v1/clients', { token })).toMatchObject({ items: [{ revokedAt: null }] });
  expect((await network.fetch(`/api/v1/workflows/${owned.workflow}`, { token })).status).toBe(200);
});

it("erases a user's bookings, also once their tasks are gone, and nobody else's", async () => {
  const journey = { from: 'Beijing', to: 'Shanghai', date: '2099-01-05' };
  for (const tenant of ['acme', 'globex']) {
    const token = await network.token({ sub: 'zoe', tenant, scope: 'a2a tickets:book' });
    await network.send('ticket', journey, { token, skill: 'book_ticket' });
  }
  await network.database.query(`DELETE FROM rookery.tasks WHERE subject = 'zoe'`);
  const erasure = await network.json('/api/v1/erasures', { token: ann, body: { subject: 'zoe' } });
  expect(erasure).toEqual({ erased: 0, rows: 1, remaining: 0 });
  expect(await network.database.query('SELECT tenant FROM ticket.bookings')).toEqual([{ tenant: 'globex' }]);
});
