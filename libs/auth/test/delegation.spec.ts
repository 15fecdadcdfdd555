import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { loadSettings } from '#config';
import { Database, EnrolmentRepository } from '#persistence';
import { createTestDatabase, eventually } from '#testing';
import { Authenticator } from '../src/guard/authenticator.js';
import {
  type AppGrant,
  type Caller,
  certify,
  DelegationTokens,
  enrolApp,
  enrolmentOf,
  environmentFor,
  generateNetworkSecrets,
  hasScope,
  issueToken,
  SigningKey,
  TrustStore,
  userClaims,
} from '../src/index.js';
import { type GuardedApp, startGuardedApp } from './guarded-app.js';

const secrets = generateNetworkSecrets();
const ann: Caller = { tenant: 'acme', issuer: 'https://idp.test', subject: 'ann', scopes: ['a2a'], actors: [] };
let created: Awaited<ReturnType<typeof createTestDatabase>>;
let database: Database;
let ticket: GuardedApp;
let weather: GuardedApp;
const apps: GuardedApp[] = [];

async function start(name: string, env = {}, platform?: 'express'): Promise<GuardedApp> {
  const app = await startGuardedApp(database, name, { ...environmentFor(secrets, name), ...env }, platform);
  apps.push(app);
  return app;
}

async function enrolled(name: string, grant: Partial<AppGrant> = {}): Promise<DelegationTokens> {
  await enrolApp(database, secrets, { name, agents: [name], calls: ['*'], ...grant });
  return (await start(name)).nest.get(DelegationTokens);
}

beforeAll(async () => {
  created = await createTestDatabase();
  database = await Database.open(loadSettings({ DATABASE_URL: created.url }));
  ticket = await start('ticket');
  weather = await start('weather', {}, 'express');
});

afterAll(async () => {
  await Promise.all(apps.map((app) => app.nest.close()));
  await database.close();
  await created.drop();
});

describe("a user's token", () => {
  it('is checked on Fastify and on Express', async () => {
    const token = await issueToken(secrets, { sub: 'ann', tenant: 'acme' });
    for (const app of [ticket, weather]) {
      expect((await app.get('/me', token)).body).toEqual({ ...ann, issuer: 'rookery' });
      const refused = await app.get('/me');
      expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, 'Bearer realm="rookery"']);
    }
  });

  it('is refused by another network in the same process', async () => {
    const other = generateNetworkSecrets();
    const stranger = await start('stranger', environmentFor(other, 'stranger'));
    expect((await stranger.get('/me', await issueToken(other))).status).toBe(200);
    expect((await stranger.get('/me', await issueToken(secrets))).status).toBe(401);
    expect((await ticket.get('/me', await issueToken(other))).status).toBe(401);
  });

  it('is remembered as one object, until the moment it expires', async () => {
    const authenticator = ticket.nest.get(Authenticator);
    const header = `Bearer ${await issueToken(secrets)}`;
    const {
      caller,
      token: { expiresAt },
    } = await authenticator.verify({
      forPassport: () => [{ headers: { authorization: header } }],
    });
    expect(authenticator.recall(header, expiresAt - 1)?.caller).toBe(caller);
    expect(authenticator.recall(header, expiresAt)).toBeUndefined();
  });

  it("cannot be minted with an app's key, even once the app has written that key into the database", async () => {
    await enrolled('minter');
    const key = new SigningKey(environmentFor(secrets, 'minter').AUTH_APP_KEY as string);
    const { statement, signature } = certify(key, 'signing-key', key.public.toString());
    await database.query(`INSERT INTO rookery.signing_keys VALUES ($1, $2, $3, '')`, ['id', statement, signature]);
    await ticket.nest.get(TrustStore).refresh();
    const forged = await key.signToken(userClaims({ sub: 'ann', tenant: 'acme', scopes: ['*'] }), 60_000);
    expect((await ticket.get('/me', forged)).status).toBe(401);
  });
});

describe('a delegated token', () => {
  it('names the user and the chain, and serves at its one target', async () => {
    const trip = await enrolled('trip', { calls: ['get_weather', 'ticket/list_bookings'] });
    const token = await trip.issue({ caller: { ...ann, actors: ['orchestrator'] }, from: 'trip', to: 'weather' });
    const expected = { ...ann, actors: ['trip', 'orchestrator'], skills: ['get_weather'] };
    expect((await weather.get('/agents/weather', token)).body).toEqual(expected);
    expect((await weather.get('/me', token)).status).toBe(401);
    expect((await weather.get('/app', token)).status).toBe(401);
    expect((await ticket.get('/agents/ticket', token)).status).toBe(401);
    expect((await ticket.get('/agents/weather', token)).status).toBe(401);
  });

  it("is cut down to its signer's grant", async () => {
    const narrow = await enrolled('narrow', { calls: ['ticket/*'], scopes: ['tickets:read'], tenants: ['acme'] });
    const call = async (caller: Partial<Caller>, from = 'narrow', [app, to] = [ticket, 'ticket']) =>
      (await app.get(`/agents/${to}`, await narrow.issue({ caller: { ...ann, ...caller }, from, to }))).body;

    expect((await call({ scopes: ['a2a', 'tickets:book', 'tickets:read'] })).scopes).toEqual(['a2a', 'tickets:read']);
    expect((await call({ scopes: ['*'] })).scopes).toEqual(['a2a', 'tickets:read']);
    expect((await call({})).scopes).toEqual(['a2a']);
    expect((await call({ tenant: 'other' })).message).toMatch(/not enrolled for this tenant/);
    expect((await call({}, 'orchestrator')).message).toMatch(/not enrolled for the agent orchestrator/);
    expect((await call({}, 'narrow', [weather, 'weather'])).message).toMatch(/not enrolled to call weather/);
    expect(await narrow.mayCall('ticket', 'book_ticket', 'acme')).toBe(true);
    expect(await narrow.mayCall('weather', 'get_weather', 'acme')).toBe(false);
  });

  it.each([
    ['lister', ['list_bookings', 'weather/book_ticket'], ['a2a']],
    ['booker', ['book_ticket'], ['a2a', 'tickets:book']],
    ['clerk', ['ticket/*'], ['a2a', 'tickets:book']],
  ])('from the %s keeps, by default, only the scopes that %j declare', async (from, calls, kept) => {
    const tokens = await enrolled(from, { calls });
    for (const scopes of [['*'], ['a2a', 'tickets:book', 'payroll']]) {
      const token = await tokens.issue({ caller: { ...ann, scopes }, from, to: 'ticket' });
      expect((await ticket.get('/agents/ticket', token)).body.scopes).toEqual(kept);
    }
  });

  it('never administers', async () => {
    const wide = await enrolled('wide');
    const caller = { ...ann, scopes: ['*', 'admin', 'operator'] };
    const { body } = await ticket.get('/agents/ticket', await wide.issue({ caller, from: 'wide', to: 'ticket' }));
    const held = ['tickets:book', 'admin', 'operator', 'audit:read'].filter((scope) => hasScope(body as Caller, scope));
    expect(held).toEqual(['tickets:book']);
  });

  it('is renewed before it expires', async () => {
    const tokens = (await start('brief', { AUTH_DELEGATION_TTL: '1s' })).nest.get(DelegationTokens);
    const issue = () => tokens.issue({ caller: { ...ann }, from: 'brief', to: 'ticket' });
    const [first, second] = await Promise.all([issue(), issue()]);
    expect(second).toBe(first);
    await vi.waitFor(async () => expect(await issue()).not.toBe(first), { timeout: 10_000 });
  });

  it('stops working when its app is revoked, which enrolling on the next start does not undo', async () => {
    const doomed = await enrolled('doomed');
    const token = await doomed.issue({ caller: ann, from: 'doomed', to: 'ticket' });
    expect((await ticket.get('/agents/ticket', token)).status).toBe(200);

    await new EnrolmentRepository(database).revoke('doomed', database.dataSource.manager);
    await enrolApp(database, secrets, { name: 'doomed', agents: ['doomed'], calls: ['book_ticket'] });
    await weather.nest.get(TrustStore).announceChange();
    await eventually(async () => expect((await ticket.get('/agents/ticket', token)).status).toBe(401));
  });

  it('is refused from an app that widened its own row', async () => {
    const grant = { name: 'greedy', agents: ['greedy'], calls: ['weather/*'] };
    const greedy = await enrolled('greedy', grant);
    const widened = JSON.stringify(enrolmentOf(secrets, { ...grant, calls: ['*'] }));
    await database.query(`UPDATE rookery.enrolments SET statement = $1 WHERE name = 'greedy'`, [widened]);
    await ticket.nest.get(TrustStore).refresh();
    const token = await greedy.issue({ caller: ann, from: 'greedy', to: 'ticket' });
    expect((await ticket.get('/agents/ticket', token)).status).toBe(401);
  });
});

describe("an app's own word", () => {
  it("opens the apps' routes and no other, and no user's token opens those", async () => {
    const token = await (await enrolled('joiner')).forApp();
    expect((await ticket.get('/app', token)).body.app).toEqual({ name: 'joiner', agents: ['joiner'] });
    expect((await ticket.get('/me', token)).status).toBe(401);
    expect((await ticket.get('/app', await issueToken(secrets))).status).toBe(403);
  });

  it('vouches for one text under one name', async () => {
    const witness = await enrolled('witness');
    const signature = witness.attest('here');
    expect(witness.isAttested('witness', 'here', signature)).toBe(true);
    expect(witness.isAttested('witness', 'there', signature)).toBe(false);
    expect(witness.isAttested('joiner', 'here', signature)).toBe(false);
    expect(witness.isAttested('witness', 'here', 'nonsense')).toBe(false);
  });
});

describe('rate limits', () => {
  const burst = (times: number, request: () => Promise<{ status: number }>) =>
    Promise.all(Array.from({ length: times }, async () => (await request()).status));

  it("throttle one caller, and neither another nor the user's delegated fan-out", async () => {
    const slow = await start('slow', { RATE_LIMIT_PER_SECOND: '1' });
    const token = await issueToken(secrets, { sub: 'ann' });
    const delegated = await (await enrolled('fan')).issue({ caller: ann, from: 'fan', to: 'slow' });
    expect(await burst(30, () => slow.get('/me', token))).toContain(429);
    expect((await slow.get('/me', await issueToken(secrets, { sub: 'bob' }))).status).toBe(200);
    expect(new Set(await burst(30, () => slow.get('/agents/slow', delegated)))).toEqual(new Set([200]));
  });

  it('throttle failed authentication without locking valid tokens out, and keep it from filling the log', async () => {
    const wary = await start('wary', { AUTH_FAILURES_PER_SECOND: '1' });
    expect(new Set(await burst(80, () => wary.get('/agents/wary', 'nonsense')))).toEqual(new Set([401, 429]));
    expect((await wary.get('/me', await issueToken(secrets))).status).toBe(200);
    await wary.nest.close();
    const rows = await database.query<{ detail: string }>(`SELECT detail FROM rookery.audit_logs WHERE agent = 'wary'`);
    const counts = rows.map(({ detail }) => (JSON.parse(detail) as { count?: number }).count ?? 1);
    expect([counts.length, counts.reduce((sum, count) => sum + count)]).toEqual([4, 80]);
  });
});
