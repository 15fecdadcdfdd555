import { createPublicKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { parseEnv } from 'node:util';
import { SignJWT } from 'jose';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Signers } from '#auth';
import { run } from '../../apps/cli/test/cli.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { newProviderKey } from '../../libs/auth/test/oidc-server.js';
import { listen } from '../support/listen.js';

const page = readFileSync(new URL('../../docs/identity-providers.md', import.meta.url), 'utf8');
const RESOURCE = 'https://rookery.example.com/mcp';
const key = newProviderKey();
const entra = { tid: 'acme', oid: 'ann', sub: 'pairwise', scp: 'a2a', roles: ['admin'] };

/** By the heading of each recipe: a token's claims, and changes to them that must be refused, with the doctor's words. */
const PROVIDERS = {
  Keycloak: {
    claims: {
      sub: 'ann',
      aud: ['rookery', 'account'],
      azp: 'portal',
      scope: 'openid a2a organization',
      resource_access: { rookery: { roles: ['admin'] }, account: { roles: ['operator'] } },
      organization: { acme: { id: '42c3e46f' } },
    },
    refused: [
      [{ aud: 'account' }, /wrong audience.*aud="account", azp="portal".*AUTH_AUDIENCE_CLAIM/],
      [{ organization: { acme: {}, globex: {} } }, /no usable organization.*AUTH_TENANT_CLAIM/],
      [{ organization: { id: 'acme' } }, /no usable organization/],
    ],
  },
  Auth0: {
    claims: {
      sub: 'ann',
      aud: [RESOURCE, 'userinfo'],
      scope: 'openid a2a admin',
      permissions: ['admin', 'operator'],
      org_id: 'acme',
    },
    refused: [[{ exp: 1 }, /has expired.*exp="1970-01-01T00:00:01/]],
  },
  'Entra ID': {
    claims: { ...entra, aud: 'CLIENT_ID', ver: '2.0' },
    scope: `${RESOURCE}/a2a`,
    refused: [[{ iss: 'https://sts.test/acme/', ver: '1.0' }, /wrong issuer.*sts.test.*ver="1.0".*AUTH_ISSUER/]],
  },
  'Entra ID with version 1 tokens': { claims: { ...entra, aud: 'api://CLIENT_ID', ver: '1.0' }, refused: [] },
  Cognito: {
    claims: {
      sub: 'ann',
      client_id: 'CLIENT_ID',
      token_use: 'access',
      scope: 'rookery/a2a',
      'cognito:groups': ['admin'],
    },
    tenant: 'default',
    scope: 'rookery/a2a',
    refused: [
      [{ client_id: undefined, aud: 'CLIENT_ID', token_use: 'id' }, /wrong audience/],
      [{ client_id: 'unlisted', aud: RESOURCE }, /wrong audience/],
      [{ scope: 'other/a2a rookery/*', 'cognito:groups': [] }, /scope="other\/a2a.*AUTH_SCOPE_PREFIX/],
    ],
  },
};

describe.each(Object.entries(PROVIDERS))(
  'the recipe for %s',
  (name, { claims, refused, tenant = 'acme', scope = 'a2a' }) => {
    let network: TestNetwork;
    let issuer: string;
    const provider = createServer((request, response) => {
      const keys = [{ ...createPublicKey(key.object).export({ format: 'jwk' }), kid: key.kid }];
      const discovery = { issuer, jwks_uri: new URL('/keys', issuer) };
      response.end(JSON.stringify(request.url === '/keys' ? { keys } : discovery));
    });
    const payload = (changes = {}) => ({
      iss: issuer,
      exp: Math.floor(Date.now() / 1000) + 600,
      ...claims,
      ...changes,
    });
    const sign = (changes = {}) =>
      new SignJWT(payload(changes)).setProtectedHeader({ alg: 'RS256', kid: key.kid }).sign(key.object);

    beforeAll(async () => {
      const recipe = parseEnv(page.split(`# ${name}\n`)[1]!.split(/```(?:sh)?/)[1]!) as Record<string, string>;
      issuer = recipe.AUTH_ISSUER!.replace(/^https:\/\/[^/]+/, (await listen(provider)).url);
      const env = { ...recipe, AUTH_ISSUER: issuer, PUBLIC_URL: new URL(RESOURCE).origin };
      network = await startNetwork({ apps: [orchestrator], env });
    });
    afterAll(async () => {
      await network.close();
      provider.close();
    });

    it('admits its token, with its tenant, user and scopes', async () => {
      const token = await sign();
      expect((await network.fetch('/api/v1/clients', { token })).status).toBe(200);
      const signer = await network.app('orchestrator').nest.get(Signers).of(token);
      const { caller } = signer.read(payload());
      expect(caller).toMatchObject({ tenant, subject: 'ann', scopes: expect.arrayContaining(['a2a', 'admin']) });
      expect(caller.scopes).not.toContain('operator');
    });

    it('tells an MCP client what to ask for, and admits a token for that', async () => {
      const metadata = await network.json('/.well-known/oauth-protected-resource/mcp');
      expect(metadata).toEqual({ resource: RESOURCE, authorization_servers: [issuer], scopes_supported: [scope] });
      const list = async (changes) =>
        network.fetch('/mcp', {
          token: await sign(changes),
          body: { jsonrpc: '2.0', id: 1, method: 'tools/list' },
          headers: { accept: 'application/json, text/event-stream' },
        });
      expect(await (await list({ aud: RESOURCE })).text()).toContain('"tools"');
      expect((await list({ aud: 'https://other.example.com/mcp', client_id: 'unlisted' })).status).toBe(401);
    });

    it.for<[object, RegExp]>(refused)('has the doctor say why it refuses %j', async ([changes, explanation]) => {
      const env = { ROOKERY_TOKEN: await sign(changes) };
      const { code, stdout } = await run(tmpdir(), ['doctor', '--url', network.url, '--json'], { env });
      expect([code, JSON.parse(stdout).at(-1)]).toEqual([
        1,
        { check: 'token', status: 'failed', detail: expect.stringMatching(explanation) },
      ]);
    });
  },
);
