import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { generateSecret, publicKeyOf } from '#auth/secrets';
import { EnvFile } from '../src/deployment/env-file.js';
import { SecretsFolder } from '../src/deployment/secrets-folder.js';
import { run } from './cli.js';

const scratch = mkdtempSync(join(tmpdir(), 'rookery-secrets-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const grant = (name: string) => ({ name, agents: [name] });
const APPS = ['orchestrator', 'echo'].map(grant);

let folder: string;
const at = (file: string) => join(folder, file);
const complete = (apps = APPS, database?: string) => new SecretsFolder(folder).complete(apps, database);
const setting = (file: string, name: string) => new EnvFile(at(file)).get(name) ?? '';
const envFiles = () => readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((f) => f.endsWith('.env'));
const holdersOf = (secret: string) => envFiles().filter((file) => readFileSync(at(file), 'utf8').includes(secret));

beforeEach(() => {
  folder = mkdtempSync(join(scratch, 'case-'));
  complete();
});

it('gives a key only to the app that needs it, in files that only their owner reads', () => {
  expect(holdersOf(setting('apps/echo.env', 'AUTH_APP_KEY'))).toEqual(['apps/echo.env']);
  expect(holdersOf(setting('apps/orchestrator.env', 'AUTH_ROOT_KEY'))).toEqual(['apps/orchestrator.env']);
  expect(holdersOf(setting('postgres.env', 'POSTGRES_PASSWORD'))).toEqual(['postgres.env']);
  expect(new Set(envFiles().map((file) => statSync(at(file)).mode & 0o777))).toEqual(new Set([0o600]));
});

it('changes nothing when run again, and only the enrolments for a new app', () => {
  const rootKey = setting('apps/orchestrator.env', 'AUTH_ROOT_KEY');
  expect(complete()).toEqual([]);
  expect(complete([...APPS, grant('greeter')])).toEqual([at('apps/orchestrator.env'), at('apps/greeter.env')]);
  expect(setting('apps/orchestrator.env', 'AUTH_ROOT_KEY')).toBe(rootKey);
  expect(setting('apps/orchestrator.env', 'AUTH_ENROLMENTS')).toContain(
    publicKeyOf(setting('apps/greeter.env', 'AUTH_APP_KEY')),
  );
});

it("follows a root key's rotation, and keeps what an operator saved in another editor", () => {
  const keys = [generateSecret(), setting('apps/orchestrator.env', 'AUTH_ROOT_KEY')];
  const orchestrator = new EnvFile(at('apps/orchestrator.env'));
  orchestrator.set('AUTH_ROOT_KEY', keys.join(','));
  orchestrator.save();
  const edited = `\ufeff${readFileSync(at('network.env'), 'utf8')}\n# Ours\nMODEL_API_KEY=sk-1=\n`;
  writeFileSync(at('network.env'), edited.replaceAll('\n', '\r\n'));

  expect(complete()).toEqual([at('network.env')]);
  expect(setting('network.env', 'AUTH_TRUSTED_KEYS')).toBe(keys.map(publicKeyOf).join(','));
  expect(readFileSync(at('network.env'), 'utf8')).toContain('# Ours\nMODEL_API_KEY=sk-1=\n');
});

it('points Grafana at an external database, and deploys no secret for a bundled one', () => {
  complete(APPS, 'postgres://app:p%2Fw@db.example.com:5432,standby.example.com:5432/agents?sslmode=verify-full');
  const monitor = ['HOST', 'NAME', 'SSLMODE'].map((name) => setting('grafana.env', `MONITOR_DATABASE_${name}`));
  expect(monitor).toEqual(['db.example.com:5432', 'agents', 'verify-full']);
  expect(readFileSync(at('kustomization.yaml'), 'utf8')).not.toContain('postgres');
});

it.each([
  ['sslmode=require', 'verify-full'],
  ['sslmode=verify-ca', 'verify-full'],
  ['sslmode=require&uselibpqcompat=true', 'require'],
])('has Grafana verify the database as the apps do with %s', (query, mode) => {
  complete(APPS, `postgres://app:pw@db.example.com/agents?${query}`);
  expect(setting('grafana.env', 'MONITOR_DATABASE_SSLMODE')).toBe(mode);
});

it('never replaces a root key that was lost', () => {
  rmSync(at('apps/orchestrator.env'));
  expect(() => complete()).toThrow('lacks AUTH_ROOT_KEY');
});

it('refuses a value that Kubernetes and Compose would read differently', () => {
  appendFileSync(at('network.env'), 'MODEL_API_KEY="sk-1"\n');
  expect(() => complete()).toThrow('line 4: expected NAME=value, without quotes');
});

it('does not overwrite a kustomization that is not its own', () => {
  folder = mkdtempSync(join(scratch, 'case-'));
  writeFileSync(at('kustomization.yaml'), 'resources: [base]');
  expect(() => complete()).toThrow('holds something other than');
});

it('refuses a malformed database URL without repeating it', async () => {
  const { code, stderr } = await run(folder, ['secrets', 'new', '--database-url', 'postgres://app:hunter/2@db/x']);
  expect([code, stderr.includes('percent-encoded'), stderr.includes('hunter')]).toEqual([2, true, false]);
});

it("deploys the database's authority, without a key that its file holds, and names its mount to the apps and Grafana", () => {
  const file = join(scratch, 'authority.pem');
  writeFileSync(file, `${rootCertificates[0]}\n-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n`);
  complete(APPS, `postgres://app:pw@db.example.com/agents?sslrootcert=${file}&sslmode=require`);
  const mounted = '/etc/rookery/database-ca/ca.crt';
  expect(setting('network.env', 'DATABASE_URL')).toContain(`?sslrootcert=${mounted}&sslmode=require`);
  const monitor = ['SSLMODE', 'SSLROOTCERT'].map((name) => setting('grafana.env', `MONITOR_DATABASE_${name}`));
  expect(monitor).toEqual(['verify-full', mounted]);
  expect(readFileSync(at('database-ca/ca.crt'), 'utf8')).toMatch(/^-+BEGIN CERTIFICATE-+[^-]+-+END CERTIFICATE-+\n$/);
  expect(complete()).toEqual([]);
  expect(readFileSync(at('kustomization.yaml'), 'utf8')).toContain('database-ca/ca.crt');
  expect(() => complete(APPS, 'postgres://db/agents?sslrootcert=absent.pem')).toThrow('PEM file on this machine');
});
