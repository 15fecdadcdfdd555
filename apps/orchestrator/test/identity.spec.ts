import { createRemoteJWKSet, decodeProtectedHeader, jwtVerify } from 'jose';
import { Agent, defineApp, Skill, type TaskContext } from 'rookery';
import { createTestDatabase, eventually, freePorts, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { AuditEntry, CreatedClient, Page } from '#api';
import {
  environmentFor,
  generateClientId,
  generateNetworkSecrets,
  generateSecret,
  issueToken,
  Signers,
  SigningKey,
  TrustStore,
} from '#auth';
import orchestrator from '../src/main.js';

@Agent({ name: 'diary', description: 'Keeps a diary' })
class DiaryAgent {
  @Skill({ id: 'note', description: 'Writes a note in the diary', examples: ['Write in my diary'], effects: 'none' })
  async note(task: TaskContext): Promise<string> {
    if (task.text.includes('unsure')) await task.ask('Really?');
    return `Noted: ${task.text}`;
  }
}
const diary = defineApp({ agents: [DiaryAgent] });

let network: TestNetwork;
let admin: string;

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, diary], env: { STREAM_KEEP_ALIVE: '50ms' } });
  admin = await network.token({ sub: 'root', tenant: 'acme', scope: 'admin notes:write' });
});
afterAll(() => network.close());

const createClient = (body: object = {}, token = admin) =>
  network.json<CreatedClient>('/api/v1/clients', { token, body: { name: 'crm', ...body } });

async function requestToken({ id, secret }: { id: string; secret: string }, form: object = {}, url = network.url) {
  const response = await fetch(`${url}/oauth/token`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`${id}:${secret}`)}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...form }),
  });
  return { status: response.status, ...((await response.json()) as { access_token: string; error?: string }) };
}

const statusAtDiary = async (token: string) =>
  (
    await network.fetch('/agents/diary/tasks', {
      url: network.app('diary').url,
      token,
      headers: { 'a2a-version': '1.0' },
    })
  ).status;
const audit = async (query: string, token?: string) =>
  (await network.json<Page<AuditEntry>>(`/api/v1/audit?limit=500&${query}`, { token })).items;

describe('the built-in issuer', () => {
  it("creates the first operator's client once, and does not undo its revocation", async () => {
    const client = { id: generateClientId(), secret: generateSecret() };
    const start = () => network.addReplica(orchestrator, { AUTH_OPERATOR_CLIENT: `${client.id}:${client.secret}` });
    await (await start()).close();
    const { access_token: token } = await requestToken(client);
    expect((await network.fetch(`/api/v1/clients/${client.id}`, { method: 'DELETE', token })).status).toBe(204);
    await (await start()).close();
    expect(await requestToken(client)).toMatchObject({ status: 401, error: 'invalid_client' });
  });

  it('gives a token that agents accept and that its key set verifies, at the URL on their cards', async () => {
    const client = await createClient({ scopes: ['a2a', 'notes:write'] });
    const { access_token: token, ...rest } = await requestToken(client, { scope: 'a2a' });
    expect(rest).toEqual({ status: 200, token_type: 'Bearer', expires_in: 3600, scope: 'a2a' });
    expect(await statusAtDiary(token)).toBe(200);
    const { payload } = await jwtVerify(token, createRemoteJWKSet(new URL('/.well-known/jwks.json', network.url)));
    expect(payload).toMatchObject({ sub: client.id, tenant: 'acme' });
    const card = await network.json('/.well-known/agent-card.json', { url: network.app('diary').url });
    expect(JSON.stringify(card)).toContain(`"tokenUrl":"${network.url}/oauth/token"`);
  });

  it("refuses in OAuth's own terms", async () => {
    const client = await createClient();
    const answers = await Promise.all([
      requestToken({ ...client, secret: 'wrong' }),
      requestToken({ ...client, id: '%00' }),
      requestToken(client, { scope: 'admin' }),
      requestToken(client, { grant_type: 'password' }),
      requestToken(client, { client_secret: client.secret }),
    ]);
    expect(answers.map(({ status, error }) => `${status} ${error}`)).toEqual([
      '401 invalid_client',
      '401 invalid_client',
      '400 invalid_scope',
      '400 unsupported_grant_type',
      '400 invalid_request',
    ]);
  });

  it('lets an admin grant only what it holds, in its own tenant', async () => {
    for (const body of [
      { scopes: ['operator'] },
      { scopes: ['*'] },
      { scopes: ['tickets:book'] },
      { tenant: 'globex' },
    ]) {
      await expect(createClient(body)).rejects.toThrow(/403.*Missing scope/);
    }
    const operators = await createClient({ scopes: ['operator'], tenant: 'acme' }, await network.token());
    expect((await network.fetch(`/api/v1/clients/${operators.id}`, { token: admin, method: 'DELETE' })).status).toBe(
      403,
    );
  });

  it('does not believe a client whose row was widened', async () => {
    const client = await createClient();
    await network.database.query(`UPDATE rookery.clients SET scopes = '{operator}' WHERE id = $1`, [client.id]);
    expect((await requestToken(client)).error).toBe('invalid_client');
  });

  it("ends a revoked client's tokens, also where they are remembered", async () => {
    const client = await createClient();
    const { access_token: token } = await requestToken(client);
    expect(await statusAtDiary(token)).toBe(200);
    await network.fetch(`/api/v1/clients/${client.id}`, { token: admin, method: 'DELETE' });
    expect((await requestToken(client)).status).toBe(401);
    await eventually(async () => expect(await statusAtDiary(token)).toBe(401));
  });

  it("ends a revoked client's open stream, and leaves others open, also past their tokens' expiry", async () => {
    const { url, nest } = network.app('diary');
    const subscribe = async (token: string) => {
      const { taskId } = await network.send('diary', 'unsure', { token, skill: 'note' });
      const headers = { 'a2a-version': '1.0' };
      const response = await network.fetch(`/agents/diary/tasks/${taskId}:subscribe`, { url, token, headers });
      return { taskId, text: response.text() };
    };
    const client = await createClient();
    const revoked = await subscribe((await requestToken(client)).access_token);
    const other = await subscribe(await network.token({ sub: 'ann' }));
    vi.setSystemTime(Date.now() + 365 * 86_400_000);
    const isRevoked = nest.get(Signers).isRevoked(`Bearer ${admin}`);
    expect(await isRevoked.finally(() => vi.useRealTimers())).toBe(false);

    await network.fetch(`/api/v1/clients/${client.id}`, { token: admin, method: 'DELETE' });
    expect(await revoked.text).toMatch(/event: error\ndata: .*"code":401.*The token was revoked/);
    await network.send('diary', 'yes', { token: await network.token({ sub: 'ann' }), taskId: other.taskId });
    expect(await other.text).toContain('TASK_STATE_COMPLETED');
  });

  it("rotates its key with no refusal, and ends a revoked key's tokens", async () => {
    const client = await createClient();
    const { access_token: old } = await requestToken(client);
    await network.json('/api/v1/keys', { body: {} });
    const { access_token: next } = await requestToken(client);
    expect([await statusAtDiary(next), await statusAtDiary(old)]).toEqual([200, 200]);
    await network.fetch(`/api/v1/keys/${decodeProtectedHeader(old).kid}`, { method: 'DELETE' });
    await eventually(async () => expect(await statusAtDiary(old)).toBe(401));
    expect(await statusAtDiary(next)).toBe(200);
  });
});

describe('a network made from generated settings alone', () => {
  it('enrols its apps on start, and keeps them and its clients through a rotation of the root key', async () => {
    const store = await createTestDatabase();
    onTestFinished(() => store.drop());
    const secrets = generateNetworkSecrets();
    const declared = [
      { name: 'orchestrator', agents: ['orchestrator'], calls: ['*'] },
      { name: 'diary', agents: ['diary'] },
    ];
    const run = async <Result>(roots: string[], work: (url: string, enrolled: string[]) => Promise<Result>) => {
      const PORT = String((await freePorts())[0]);
      const keys = {
        AUTH_ROOT_KEY: roots.join(),
        AUTH_TRUSTED_KEYS: roots.map((root) => new SigningKey(root).public).join(),
      };
      const place = { DATABASE_URL: store.url, PORT, ORCHESTRATOR_URL: `http://127.0.0.1:${PORT}`, LOG_LEVEL: 'error' };
      const app = await orchestrator.start({
        env: { ...environmentFor(secrets, 'orchestrator', declared), ...keys, ...place },
      });
      await app.registered;
      return work(app.url, [...app.nest.get(TrustStore).current.enrolments.keys()]).finally(() => app.close());
    };

    const next = generateSecret();
    const token = await issueToken(secrets);
    const client = await run([secrets.rootKey], (url) =>
      network.json<CreatedClient>('/api/v1/clients', { url, token, body: { name: 'crm' } }),
    );
    for (const roots of [[next, secrets.rootKey], [next]]) {
      await run(roots, async (url, enrolled) => {
        expect(enrolled).toEqual(['diary', 'orchestrator']);
        const { access_token } = await requestToken(client, {}, url);
        expect((await network.fetch('/api/v1/agents', { url, token: access_token })).status).toBe(200);
        expect((await network.fetch('/api/v1/agents', { url, token })).status).toBe(roots.length > 1 ? 200 : 401);
      });
    }
  });
});

describe('the audit log', () => {
  it('follows a request through its tree of tasks, with digests and no content', async () => {
    const token = await network.token({ sub: 'ann', tenant: 'acme' });
    const run = await network.ask('Write in my diary about penguins', { token });
    await network.ask('Write in my diary about something else', { token });
    const rows = await audit(`taskId=${run.taskId}`, admin);
    expect(rows.map(({ agent, action }) => `${agent} ${action}`)).toEqual(
      expect.arrayContaining([
        'orchestrator task.accepted',
        'orchestrator routing.decided',
        'orchestrator call.accepted',
        'diary artifact.finished',
        'diary task.completed',
      ]),
    );
    expect(rows.find(({ agent }) => agent === 'diary')).toMatchObject({ subject: 'ann', actors: ['orchestrator'] });
    expect(await audit(`traceId=${run.traceId}`, admin)).toEqual(rows);
    expect(JSON.stringify(rows)).not.toContain('penguins');
    expect(await audit(`taskId=${run.taskId}`, await network.token({ sub: 'eve', scope: 'audit:read' }))).toEqual([]);
  });

  it('filters, and pages in either order', async () => {
    const ids = (await audit('action=client&since=2020-01-01')).map(({ id }) => id);
    const paged: string[] = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const page: Page<AuditEntry> = await network.json(
        `/api/v1/audit?action=client&order=desc&limit=2${cursor && `&cursor=${cursor}`}`,
      );
      paged.push(...page.items.map(({ id }) => id));
      cursor = page.nextCursor;
    }
    expect(ids.length).toBeGreaterThan(2);
    expect(paged).toEqual(ids.toReversed());
    expect(await audit('until=2020-01-01T00:00:00%2B02:00')).toEqual([]);
    await expect(audit('since=2020-01-01T00:00')).rejects.toThrow(
      /400.*since: expected a date, or a time with its zone/,
    );
  });

  it('exports JSON Lines, and CSV in which a name stays text', async () => {
    const subject = '=cmd("a,b")';
    await network.send('diary', 'hello', { token: await network.token({ sub: subject }) });
    const query = `action=task.accepted&subject=${encodeURIComponent(subject)}`;
    const exported = async (format: string) =>
      (await network.fetch(`/api/v1/audit/export?format=${format}&${query}`)).text();
    expect([JSON.parse(await exported('jsonl'))]).toEqual(await audit(query));
    expect((await exported('csv')).split('\r\n')).toEqual([
      'id,at,action,tenant,issuer,subject,actors,agent,taskId,traceId,detail',
      expect.stringContaining(`,task.accepted,default,rookery,"'=cmd(""a,b"")",,diary,`),
      '',
    ]);
  });
});

describe('erasure', () => {
  it('takes the name of a user who has no tasks off their workflows, and is always recorded', async () => {
    const token = await network.token({ sub: 'yan', tenant: 'initech', scope: 'a2a admin' });
    const body = { description: 'Notes', steps: [{ id: 'note', skill: 'diary/note', input: 'rain' }] };
    await network.json('/api/v1/workflows/daily', { token, method: 'PUT', body });
    const read = async () => (await network.fetch('/api/v1/workflows/daily', { token })).text();
    expect(await read()).toContain('yan');

    const erase = () => network.json('/api/v1/erasures', { token, body: { subject: 'yan' } });
    expect([await erase(), await erase()]).toMatchObject([{ rows: 1 }, { rows: 0 }]);
    expect(await audit('action=user.erased', token)).toHaveLength(2);
    expect(await read()).toContain('"savedBy":""');
  });

  it("removes one user's content from every app, waiting tasks too, and leaves the chain valid", async () => {
    const [zoe, namesake] = await Promise.all(
      ['acme', 'globex'].map((tenant) => network.token({ sub: 'zoe', tenant })),
    );
    await network.ask('Write in my diary about walruses', { token: zoe });
    expect((await network.ask('Write in my diary, unsure about walruses', { token: zoe })).state).toBe(
      'input-required',
    );
    const kept = await network.send('diary', 'about seals', { token: namesake });

    expect(await network.json('/api/v1/erasures', { token: admin, body: { subject: 'zoe' } })).toEqual({
      erased: 4,
      rows: 0,
      remaining: 0,
    });
    expect(await network.database.query(`SELECT FROM rookery.task_log WHERE body LIKE '%walruses%'`)).toEqual([]);
    expect((await network.getTask('diary', kept.taskId as string, { token: namesake })).text).toBe(
      'Noted: about seals',
    );
    expect(await audit('action=user.erased', admin)).not.toEqual([]);
    await eventually(async () => {
      expect(await network.json('/api/v1/audit/verify', { method: 'POST' })).toMatchObject({
        intact: true,
        unsealed: 0,
      });
    });
  });
});
