import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, closeSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { createTestDatabase, eventually, freePorts, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import type { Environment } from '#config';
import { LocalNetwork, packageRoot } from '#local';
import { migrations } from '#persistence';
import { createProgram } from '../../apps/cli/src/commands/program.js';
import { report } from '../../apps/cli/src/failure.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { concierge, desk } from './booking-apps.js';

const program = createProgram();
let network: TestNetwork;
let operator: Environment;

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, desk] });
  operator = { ROOKERY_URL: network.url, ROOKERY_TOKEN: await network.token() };
});
afterAll(() => network.close());

async function rookery(line: string, env = operator) {
  for (const [name, value] of Object.entries({ ROOKERY_HOME: '/dev/null/none', ...env })) vi.stubEnv(name, value);
  const spies = (['log', 'error'] as const).map((level) => vi.spyOn(console, level).mockImplementation(() => {}));
  const code = await program.parseAsync(line.split(' '), { from: 'user' }).then(() => 0, report);
  const [stdout = '', stderr = ''] = spies.map((spy) => spy.mock.calls.join('\n'));
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  return { code, stdout, stderr };
}

it('creates a client whose credentials the CLI can use, and revokes it', async () => {
  const credentials = parseEnv((await rookery('clients create crm --scope a2a,admin')).stdout) as Environment;
  const asClient = { ROOKERY_URL: network.url, ...credentials };
  expect((await rookery('clients', asClient)).stdout).toMatch(/crm +default +a2a admin/);
  expect(await rookery('keys rotate', asClient)).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('operator'),
  });
  await rookery(`clients revoke ${credentials.ROOKERY_CLIENT_ID}`);
  expect((await rookery('clients', asClient)).code).toBe(5);
});

it('rotates and revokes signing keys', async () => {
  const { id } = JSON.parse((await rookery('keys rotate --json')).stdout) as { id: string };
  expect((await rookery('keys')).stdout).toMatch(new RegExp(`${id} .* signs\\n.* trusted until`));
  expect((await rookery(`keys revoke ${id}`)).code).toBe(0);
  expect((await rookery(`keys revoke -${'a'.repeat(42)}`)).stderr).toContain('There is no signing key -aaa');
});

it('enrols an app with one command, whose output lets it register and delegate', async () => {
  const enrol = 'enrol concierge --agents concierge --calls desk/book';
  const settings = parseEnv((await rookery(enrol)).stdout) as Environment;
  const place = {
    DATABASE_URL: network.databaseUrl,
    ORCHESTRATOR_URL: network.url,
    PORT: String((await freePorts())[0]),
  };
  const app = await concierge.start({
    env: { ...settings, ...place, AUTH_DATA_KEY: network.secrets.dataKey, LOG_LEVEL: 'error' },
  });
  try {
    await app.registered;
    expect(await rookery(enrol)).toMatchObject({ stdout: '', stderr: expect.stringContaining('It keeps its key') });
    expect((await rookery('enrol concierge --new-key')).stdout).toContain('AUTH_APP_KEY=');
    const errand = async () => (await network.send('concierge', 'now', { url: app.url })).state;
    expect(await errand()).toBe('completed');
    await rookery('enrol concierge --drop-old-keys');
    await eventually(async () => expect(await errand()).toBe('failed'));
  } finally {
    await app.close();
  }
});

it('does not succeed in leaving an empty file for an app that is enrolled', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'rookery-enrol-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'app.env');
  const enrolInto = async (flags, ...options) => {
    const output = openSync(file, flags);
    const args = [join(packageRoot, 'dist/apps/cli/src/main.js'), 'enrol', 'crm', '--agents', 'crm', ...options];
    const [code] = await once(
      spawn(process.execPath, args, { cwd: folder, env: operator, stdio: ['ignore', output, 'ignore'] }),
      'exit',
    );
    closeSync(output);
    return [code, readFileSync(file, 'utf8').match(/AUTH_APP_KEY/g)?.length ?? 0];
  };
  await rookery('enrol crm --agents crm');
  expect(await enrolInto('w')).toEqual([2, 0]);
  expect(await enrolInto('w', '--new-key')).toEqual([0, 1]);
  expect(await enrolInto('a')).toEqual([0, 1]);
});

it('says how many migrations it ran', async () => {
  const database = await createTestDatabase();
  onTestFinished(() => database.drop());
  const migrate = async () => (await rookery('migrate', { DATABASE_URL: database.url })).stdout;
  expect(await migrate()).toContain(`Migrations run now: ${migrations.length}.`);
  expect(await migrate()).toContain('Migrations run now: 0.');
});

it("keeps a narrowed grant when an app's key rotates", async () => {
  await rookery('enrol trip --agents trip --calls weather/get_weather --tenant acme');
  const rotated: unknown = JSON.parse((await rookery('enrol trip --new-key --json')).stdout);
  expect(rotated).toMatchObject({ calls: ['weather/get_weather'], tenants: ['acme'], keys: { length: 2 } });
});

it('starts a local network although one of its apps was revoked', async () => {
  await rookery('enrol concierge --agents concierge');
  await rookery('enrol revoke concierge');
  const env = { DATABASE_URL: network.databaseUrl, ORCHESTRATOR_URL: network.url, LOG_LEVEL: 'error' };
  const local = await LocalNetwork.open(network.secrets, env);
  onTestFinished(() => local.close());
  await local.start([{ app: concierge, port: (await freePorts())[0]! }]);
  await eventually(async () => expect((await rookery('agents')).stdout).not.toContain('concierge'));
});

it('erases only when confirmed', async () => {
  await network.send('desk', 'a seat', { skill: 'hold', token: await network.token({ sub: 'zoe' }) });
  expect((await rookery('erase zoe')).code).toBe(2);
  expect((await rookery('erase zoe --yes')).stdout).toBe('Erased 1 task(s) and 0 other record(s) of zoe.');
  expect((await rookery('audit --action user --since 1h')).stdout).toContain('user.erased');
});

it('verifies the audit log from the database and through the API, and names an edited row', async () => {
  const direct = { DATABASE_URL: network.databaseUrl, AUTH_DATA_KEY: network.secrets.dataKey };
  await eventually(async () => expect((await rookery('audit verify')).stdout).toMatch(/intact: [1-9]/));
  expect((await rookery('audit verify', direct)).code).toBe(0);
  expect((await rookery(`audit verify --head 999:${'0'.repeat(64)}`)).stdout).toMatch(/^Seal 999 is gone/);
  await network.database.query(
    `SET LOCAL session_replication_role = replica; UPDATE rookery.audit_logs SET subject = 'x' WHERE id = 1`,
  );
  for (const env of [direct, operator]) {
    expect(await rookery('audit verify', env)).toMatchObject({ code: 1, stdout: 'Row 1 was edited' });
  }
});
