import 'reflect-metadata';
import { type webcrypto, KeyObject } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, credentials } from '@grpc/grpc-js';
import { BasicConstraintsExtension, SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';
import pg from 'pg';
import { startNetwork, startTestPostgres, type TestNetwork, type TestPostgres } from 'rookery/testing';
import { Agent, type buildConnector, request } from 'undici';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { loadSettings } from '#config';
import { LocalNetwork } from '#local';
import { Database } from '#persistence';
import { send } from '../../apps/cli/src/client/http.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { A2A_CALLS } from './a2a-calls.js';
import { concierge, desk } from './booking-apps.js';

const folder = mkdtempSync(join(tmpdir(), 'rookery-tls-'));
let network: TestNetwork;
let ours: Record<'ca' | 'cert' | 'key', Buffer>;
let theirs: typeof ours;

/** A new authority, and a certificate from it for 127.0.0.1, written to files that start with `name`. */
async function certificates(name: string): Promise<typeof ours> {
  const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const newKeys = () =>
    crypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']) as Promise<webcrypto.CryptoKeyPair>;
  const [authority, leaf] = [await newKeys(), await newKeys()];
  const issuing = { issuer: `CN=${name}`, signingKey: authority.privateKey, signingAlgorithm };
  const ca = await X509CertificateGenerator.create({
    ...issuing,
    subject: issuing.issuer,
    publicKey: authority.publicKey,
    extensions: [new BasicConstraintsExtension(true)],
  });
  const cert = await X509CertificateGenerator.create({
    ...issuing,
    subject: 'CN=app',
    publicKey: leaf.publicKey,
    extensions: [
      new SubjectAlternativeNameExtension([
        { type: 'ip', value: '127.0.0.1' },
        { type: 'dns', value: 'localhost' },
      ]),
    ],
  });
  const save = (kind: string, pem: string | Buffer) => {
    writeFileSync(join(folder, `${name}.${kind}`), pem);
    return readFileSync(join(folder, `${name}.${kind}`));
  };
  const key = KeyObject.from(leaf.privateKey).export({ format: 'pem', type: 'pkcs8' });
  return { ca: save('ca', ca.toString()), cert: save('cert', cert.toString()), key: save('key', key) };
}

beforeAll(async () => {
  [ours, theirs] = [await certificates('ours'), await certificates('theirs')];
  network = await startNetwork({
    apps: [orchestrator, desk, concierge],
    env: {
      TLS_CERT_FILE: join(folder, 'ours.cert'),
      TLS_KEY_FILE: join(folder, 'ours.key'),
      TLS_CA_FILE: join(folder, 'ours.ca'),
      TLS_REQUIRE_CLIENT_CERT: 'true',
    },
    appEnv: { orchestrator: { ORCHESTRATOR_URL: undefined }, desk: { CORS_ORIGINS: 'https://App.example.com/' } },
  });
});

afterAll(async () => {
  await network.close();
  rmSync(folder, { recursive: true });
});

async function overTls(url: string, connect: buildConnector.BuildOptions, init: Parameters<typeof request>[1] = {}) {
  const dispatcher = new Agent({ connect });
  try {
    const { statusCode, headers, body } = await request(url, { ...init, dispatcher });
    return { statusCode, headers, text: await body.text() };
  } finally {
    await dispatcher.destroy();
  }
}

describe('with mutual TLS', () => {
  it('apps register and delegate', async () => {
    const message = { messageId: 'm', role: 'ROLE_USER', parts: [{ text: 'now' }] };
    const { text } = await overTls(`${network.app('concierge').url}/agents/concierge/message:send`, ours, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${await network.token()}`,
        'a2a-version': '1.0',
        'content-type': 'application/json',
      },
      body: JSON.stringify({ message }),
    });
    expect(text).toContain('booked for local through concierge');
  });

  it('the CLI presents the certificate of its settings', async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const live = () => send(`${network.url}/health/live`, {});
    await expect(live()).rejects.toThrow('Cannot reach');
    for (const kind of ['ca', 'cert', 'key'])
      vi.stubEnv(`TLS_${kind.toUpperCase()}_FILE`, join(folder, `ours.${kind}`));
    expect((await live()).status).toBe(200);
  });

  it("HTTP admits only the authority's certificates, and the card says so", async () => {
    const url = `${network.app('desk').url}/.well-known/agent-card.json`;
    const card = JSON.parse((await overTls(url, ours, { headers: { 'a2a-version': '1.0' } })).text) as object;
    const list = ['a2a'];
    expect(card).toHaveProperty('securityRequirements.0.schemes', { bearer: { list }, mtls: { list: [] } });
    await expect(overTls(url, { ca: ours.ca })).rejects.toThrow(/./);
    await expect(overTls(url, { ...theirs, ca: ours.ca })).rejects.toThrow(/./);
    await expect(overTls(url.replace('https:', 'http:'), {})).rejects.toThrow(/./);
  });

  it("gRPC admits only the authority's certificates", async () => {
    const list = A2A_CALLS.find(({ name }) => name === 'gRPC 1.0 ListTasks');
    const address = `127.0.0.1:${Number(new URL(network.app('desk').url).port) + 1}`;
    const served = [];
    for (const channel of [
      credentials.createSsl(ours.ca, ours.key, ours.cert),
      credentials.createSsl(ours.ca),
      credentials.createSsl(ours.ca, theirs.key, theirs.cert),
      credentials.createInsecure(),
    ]) {
      const grpc = new Client(address, channel, { 'grpc.ssl_target_name_override': 'localhost' });
      served.push((await list?.make({ url: '', grpc, token: await network.token() }))?.status === 200);
      grpc.close();
    }
    expect(served).toEqual([true, false, false, false]);
  });
});

it('refuses at once a local network whose apps could not trust each other', async () => {
  const env = { TLS_CERT_FILE: join(folder, 'ours.cert'), TLS_KEY_FILE: join(folder, 'ours.key') };
  await expect(LocalNetwork.open(network.secrets, env)).rejects.toThrow('needs TLS_CA_FILE');
});

describe('PostgreSQL with a private authority', () => {
  let postgres: TestPostgres;
  const url = (query, host = 'localhost') => `${postgres.url.replace('127.0.0.1', host)}?${query}`;
  const open = async (...address: [string, string?]) => Database.open(loadSettings({ DATABASE_URL: url(...address) }));
  const [ourAuthority, theirAuthority] = [join(folder, 'ours.ca'), join(folder, 'theirs.ca')];
  const encrypted = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
  /** Reaches 127.0.0.1, by a name that is not in the certificate. */
  const unnamed = '127.1';
  let beforeTls;

  beforeAll(async () => {
    postgres = await startTestPostgres();
    beforeTls = await open('sslmode=verify-full').catch(String);
    const plain = await open('');
    const files = {
      'server.crt': ours.cert,
      'server.key': ours.key,
      'pg_hba.conf': 'hostssl all all all scram-sha-256',
    };
    // The server may run as another user, who must own the key. So it writes the files itself.
    for (const [file, text] of Object.entries(files)) {
      await plain.query(
        `COPY (SELECT regexp_split_to_table('${text.toString()}', '\n')) TO PROGRAM 'umask 077; cat > ${file}'`,
      );
    }
    await plain.query('ALTER SYSTEM SET ssl = on');
    await plain.close();
    await postgres.stop();
    await postgres.start();
  });
  afterEach(() => void vi.unstubAllEnvs());
  afterAll(() => postgres.drop());

  it('is refused while the server has no TLS', () => {
    expect(beforeTls).toContain('Turn on `ssl` at the server');
  });

  it.each([
    [`sslmode=verify-full&sslrootcert=${ourAuthority}`, 'localhost'],
    [`sslrootcert=${ourAuthority}`, '127.0.0.1'],
    ['sslrootcert=system', 'localhost'],
    [`sslmode=verify-ca&uselibpqcompat=true&sslrootcert=${ourAuthority}`, unnamed],
  ])('is reached over TLS (%#)', async (query, host) => {
    vi.stubEnv('SSL_CERT_FILE', ourAuthority);
    const secure = await open(query, host);
    onTestFinished(() => secure.close());
    expect([...(await secure.query(encrypted)), ...(await secure.reserved.query(encrypted)).rows]).toEqual([
      { ssl: true },
      { ssl: true },
    ]);
  });

  it.each([
    ['add sslmode=verify-full', '', 'localhost'],
    ['Add sslrootcert=FILE', 'sslmode=verify-full', 'localhost'],
    ['Add sslrootcert=FILE', 'sslmode=require', 'localhost'],
    ['Add sslrootcert=FILE', 'sslrootcert=system', 'localhost'],
    ['Add sslrootcert=FILE', `sslrootcert=${theirAuthority}`, 'localhost'],
    ['Use a host that the certificate names', `sslmode=verify-ca&sslrootcert=${ourAuthority}`, unnamed],
    ['needs sslmode=verify-full', 'sslmode=no-verify&sslrootcert=system', 'localhost'],
    ['cannot be read (ENOENT)', `sslrootcert=${join(folder, 'missing')}`, 'localhost'],
    ['holds no PEM certificate', `sslrootcert=${join(folder, 'ours.key')}`, 'localhost'],
  ])('is refused, with "%s" (%#)', (fix, query, host) => expect(open(query, host)).rejects.toThrow(fix));

  it('serves an app, and the role that Grafana uses as the docs create it', async () => {
    const databaseUrl = url(`sslmode=verify-full&sslrootcert=${ourAuthority}`);
    const own = await startNetwork({ apps: [desk], databaseUrl });
    onTestFinished(() => own.close());
    const page = readFileSync(new URL('../../docs/observability.md', import.meta.url), 'utf8');
    await own.database.query(/```sql\n(CREATE ROLE[^`]+)```/.exec(page)![1]!.replace('…', 'secret'));
    const monitor = await new pg.Client(databaseUrl.replace(/\/\/.*@/, '//rookery_monitor:secret@')).connect();
    onTestFinished(() => monitor.end());
    const { rows } = await monitor.query(`SELECT (${encrypted}), count(*)::integer FROM rookery.task_overview`);
    expect(rows).toEqual([{ ssl: true, count: 0 }]);
  });
});

describe('a browser', () => {
  const preflight = (app: string, origin: string) =>
    overTls(`${network.app(app).url}/agents/${app}`, ours, {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-method': 'POST', 'access-control-request-headers': 'authorization' },
    });

  it('is let in only from CORS_ORIGINS', async () => {
    expect(await preflight('desk', 'https://app.example.com')).toMatchObject({
      statusCode: 204,
      headers: {
        'access-control-allow-origin': 'https://app.example.com',
        'access-control-allow-headers': 'authorization',
      },
    });
    for (const refusal of [
      preflight('desk', 'https://app.example.com.test'),
      preflight('concierge', 'https://app.example.com'),
    ]) {
      expect((await refusal).headers).not.toHaveProperty('access-control-allow-origin');
    }
  });

  it.each(['/docs', '/api/v1/agents', '/nowhere'])('gets the security headers on %s', async (path) => {
    expect((await overTls(network.url + path, ours)).headers).toMatchObject({
      'content-security-policy': expect.stringContaining("frame-ancestors 'none'"),
      'strict-transport-security': expect.stringContaining('max-age'),
      'x-content-type-options': 'nosniff',
    });
  });
});
