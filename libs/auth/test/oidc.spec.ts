import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { type Environment, loadSettings } from '#config';
import { Database } from '#persistence';
import { createTestDatabase, eventually, type TestDatabase } from '#testing';
import { generateSecret } from '../src/index.js';
import { OidcProvider } from '../src/trust/oidc-provider.js';
import { type GuardedApp, startGuardedApp } from './guarded-app.js';
import { AUDIENCE, newProviderKey, OidcServer } from './oidc-server.js';

const [key, nextKey] = [newProviderKey(), newProviderKey()];
const provider = new OidcServer();
const apps: GuardedApp[] = [];
let store: TestDatabase;
let database: Database;
let app: GuardedApp;

/** With no signing key of its own: the provider is all that it trusts. */
async function start(env: Environment = {}): Promise<GuardedApp> {
  const settings = {
    AUTH_ISSUER: provider.issuer,
    AUTH_AUDIENCE: AUDIENCE,
    AUTH_TENANT_CLAIM: 'none',
    AUTH_REFRESH: '50ms',
    AUTH_DATA_KEY: generateSecret(),
    ...env,
  };
  const started = await startGuardedApp(database, 'lone', settings);
  apps.push(started);
  return started;
}

beforeAll(async () => {
  store = await createTestDatabase();
  database = await Database.open(loadSettings({ DATABASE_URL: store.url }));
  await provider.start(key);
  app = await start();
});

afterEach(() => Promise.all(apps.splice(1).map(({ nest }) => nest.close())));

afterAll(async () => {
  await app.nest.close();
  provider.close();
  await database.close();
  await store.drop();
});

describe("a provider's token", () => {
  it('is accepted by discovery, and its `*` is no wildcard', async () => {
    const { body } = await app.get('/me', await provider.token('a2a tickets:book *'));
    const scopes = ['a2a', 'tickets:book'];
    expect(body).toEqual({ tenant: 'default', issuer: provider.issuer, subject: 'crm', scopes, actors: [] });
  });

  it('belongs to the default tenant under `none`, whatever it claims', async () => {
    const { body } = await app.get('/me', await provider.craft(key, { tenant: 'acme', org_id: 'acme', none: 'acme' }));
    expect(body).toMatchObject({ tenant: 'default' });
  });

  it("administers the platform's tenant only as an operator's", async () => {
    const tenanted = await start({ AUTH_TENANT_CLAIM: 'org' });
    const get = async (org, scope) => tenanted.get('/me', await provider.craft(key, { org, scope: `a2a ${scope}` }));
    for (const scope of ['admin', 'audit:read']) {
      expect((await get('default', scope)).body.message).toMatch(/needs the scope operator to administer/);
      expect((await get('default', `${scope} operator`)).status).toBe(200);
      expect((await get('acme', scope)).status).toBe(200);
    }
    expect((await get('default', 'tickets:book')).body.tenant).toBe('default');
    expect((await app.get('/me', await provider.token('a2a admin'))).status).not.toBe(401);
  });

  const now = Math.floor(Date.now() / 1000);
  it.each([
    ['has the wrong audience', () => provider.token('a2a', 'https://other.test')],
    ['has the wrong audience', () => provider.craft(key, { aud: undefined })],
    ['has the wrong issuer', () => provider.craft(key, { iss: 'https://other.test/' })],
    ['has the wrong issuer', () => provider.craft(key, { iss: provider.issuer.slice(0, -1) })],
    ['is signed with an unknown or revoked key', () => provider.craft(key, { iss: 'rookery', aud: 'rookery' })],
    ['is signed with an unknown or revoked key', () => provider.craft(key, {}, 'PS256')],
    ['has an invalid signature', () => provider.craft({ ...nextKey, kid: key.kid }, {})],
    ['has expired', () => provider.craft(key, { exp: now })],
    ['has no expiry', () => provider.craft(key, { exp: undefined })],
    ['is not valid yet', () => provider.craft(key, { nbf: now + 500 })],
    ['has no usable sub claim', () => provider.craft(key, { sub: 'ann\0' })],
  ])('is refused when it %s', async (reason, token) => {
    expect(await app.get('/me', await token())).toMatchObject({
      status: 401,
      body: { message: `The token ${reason}` },
    });
  });

  it.each([
    {
      shape: 'Keycloak',
      env: { AUTH_SCOPE_CLAIMS: 'scope resource_access.rookery.roles', AUTH_TENANT_CLAIM: 'organization' },
      claims: {
        aud: [AUDIENCE, 'account'],
        realm_access: { roles: ['admin'] },
        resource_access: { rookery: { roles: ['tickets:book', 'not admin'] } },
        organization: ['acme'],
      },
    },
    {
      shape: 'Auth0',
      env: { AUTH_SCOPE_CLAIMS: 'scope,permissions', AUTH_TENANT_CLAIM: 'https://example.com/org' },
      claims: { permissions: ['tickets:book'], 'https://example.com/org': 'acme' },
    },
    {
      shape: 'Entra ID',
      env: { AUTH_SCOPE_CLAIMS: 'scp roles', AUTH_TENANT_CLAIM: 'tid', AUTH_SUBJECT_CLAIM: 'oid' },
      claims: {
        scope: undefined,
        scp: 'a2a',
        roles: ['tickets:book'],
        tid: 'acme',
        sub: 'pairwise',
        oid: 'ann',
        nbf: now + 5,
      },
    },
  ])('is read in the shape of $shape, and needs its tenant', async ({ env, claims }) => {
    const shaped = await start(env);
    const { body } = await shaped.get('/me', await provider.craft(key, claims));
    expect(body).toMatchObject({ tenant: 'acme', subject: 'ann', scopes: ['a2a', 'tickets:book'] });
    const homeless = await provider.craft(key, { ...claims, [env.AUTH_TENANT_CLAIM]: undefined });
    expect((await shaped.get('/me', homeless)).status).toBe(401);
    const ambiguous = await provider.craft(key, { ...claims, [env.AUTH_TENANT_CLAIM]: ['acme', 'other'] });
    expect((await shaped.get('/me', ambiguous)).body).toMatchObject({
      message: `The token has no usable ${env.AUTH_TENANT_CLAIM} claim`,
    });
  });
});

describe("a provider's keys", () => {
  it('are awaited with 503 when the provider is down at the start, and kept through a later outage', async () => {
    const [token, other] = [await provider.token(), await provider.token()];
    provider.down = true;
    const early = await start();
    expect((await early.get('/me', token)).status).toBe(503);
    provider.down = false;
    expect((await early.get('/me', token)).status).toBe(200);
    provider.down = true;
    await early.nest.get(OidcProvider).keys.refresh();
    expect((await early.get('/me', other)).status).toBe(200);
    provider.down = false;
  });

  it('rotate with no refusal, and a remembered token does not outlive its key', async () => {
    const old = await provider.token();
    expect((await app.get('/me', old)).status).toBe(200);
    provider.publish(nextKey, key);
    expect((await app.get('/me', await provider.token())).status).toBe(200);
    expect((await app.get('/me', old)).status).toBe(200);
    provider.publish(nextKey);
    await eventually(async () => expect((await app.get('/me', old)).status).toBe(401));
  });
});
