import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { stringify } from 'yaml';
import { type AppGrant, generateClientId, generateSecret, publicKeyOf } from '#auth/secrets';
import { serverUrls, settingsSchema } from '#config';
import { ORCHESTRATOR } from '#local';
import { Failure } from '../failure.js';
import { AUTHORITY_FILE, AUTHORITY_FOLDER, MOUNTED_AUTHORITY, takeAuthority } from './database-authority.js';
import { EnvFile } from './env-file.js';

/** The host of the PostgreSQL that Compose and `k8s/postgres` run. */
const BUNDLED_HOST = 'postgres';
const { AUTH_ROOT_KEY, AUTH_APP_KEY, DATABASE_URL } = settingsSchema.shape;

export const databaseUrl = DATABASE_URL.regex(/^\S+$/, 'expected no spaces').refine(
  (url) => serverUrls(url).every((server) => URL.canParse(server) && new URL(server).hostname !== ''),
  'expected a URL with a host, and with any /, # or ? in its password percent-encoded',
);

/**
 * A deployed network's secrets, as one file for each reader. The files are the only record: a secret that they have
 * is kept, one that they lack is generated, and what follows from the secrets is worked out again.
 */
export class SecretsFolder {
  private readonly files = new Map<string, EnvFile>();
  /** The files that become Kubernetes Secrets, by name. */
  private readonly deployed = new Map<string, EnvFile>();

  constructor(private readonly folder: string) {}

  /** Gives the files that changed. Nothing is written unless every file could be read. */
  complete(apps: readonly AppGrant[], database?: string): string[] {
    if (this.isInUse()) this.requireIrreplaceable();
    this.completeKeys(apps);
    this.completeLogins();
    const authority = join(this.folder, AUTHORITY_FILE);
    const given = database ? takeAuthority(database, authority) : undefined;
    this.completeDatabase(given?.url);

    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.folder, '.gitignore'), '*\n');
    const changed = [...this.files.values()].filter((file) => file.save()).map(({ path }) => path);
    // Compose mounts this folder even when it is empty, for users other than its owner.
    mkdirSync(dirname(authority), { recursive: true });
    chmodSync(dirname(authority), 0o755);
    if (given?.certificates) {
      writeFileSync(authority, given.certificates);
      chmodSync(authority, 0o644);
      changed.push(authority);
    }
    const secretGenerator: object[] = [...this.deployed].map(([name, { path }]) => ({
      name,
      envs: [relative(this.folder, path)],
    }));
    if (existsSync(authority)) secretGenerator.push({ name: AUTHORITY_FOLDER, files: [AUTHORITY_FILE] });
    writeFileSync(
      join(this.folder, 'kustomization.yaml'),
      `# Written by \`rookery secrets\`.\n${stringify({ secretGenerator })}`,
    );
    return changed;
  }

  private isInUse(): boolean {
    if (!existsSync(this.folder)) return false;
    return !statSync(this.folder).isDirectory() || readdirSync(this.folder).length > 0;
  }

  /** New ones would lock a running network out of its own database and of what it has encrypted. */
  private requireIrreplaceable(): void {
    const [network, orchestrator] = [this.secret('network'), this.app(ORCHESTRATOR)];
    if (!network.existed && !orchestrator.existed) {
      throw new Failure(`${this.folder} holds something other than a network's secrets. Name a new or empty folder.`);
    }
    const needed = { AUTH_ROOT_KEY: orchestrator, AUTH_DATA_KEY: network, DATABASE_URL: network };
    for (const [name, file] of Object.entries(needed)) {
      if (file.get(name)) continue;
      throw new Failure(`${file.path} lacks ${name}. Restore it, or move ${this.folder} away to make a new network.`);
    }
  }

  private completeKeys(apps: readonly AppGrant[]): void {
    const [network, orchestrator] = [this.secret('network'), this.app(ORCHESTRATOR)];
    orchestrator.keep('AUTH_ROOT_KEY', generateSecret());
    network.keep('AUTH_DATA_KEY', generateSecret());
    const rootKeys = orchestrator.read('AUTH_ROOT_KEY', AUTH_ROOT_KEY.unwrap());
    network.set('AUTH_TRUSTED_KEYS', rootKeys.map(publicKeyOf).join(','));

    const enrolments = apps.map((grant) => {
      const file = this.app(grant.name);
      file.keep('AUTH_APP_KEY', generateSecret());
      return { ...grant, keys: [publicKeyOf(file.read('AUTH_APP_KEY', AUTH_APP_KEY.unwrap()))] };
    });
    orchestrator.set('AUTH_ENROLMENTS', JSON.stringify(enrolments));
  }

  private completeLogins(): void {
    const operator = this.file('operator.env');
    const id = operator.keep('ROOKERY_CLIENT_ID', generateClientId());
    const secret = operator.keep('ROOKERY_CLIENT_SECRET', generateSecret());
    this.app(ORCHESTRATOR).set('AUTH_OPERATOR_CLIENT', `${id}:${secret}`);

    const grafana = this.secret('grafana');
    grafana.keep('GF_SECURITY_ADMIN_USER', 'admin');
    grafana.keep('GF_SECURITY_ADMIN_PASSWORD', generateSecret());
    grafana.keep('GF_SECURITY_SECRET_KEY', generateSecret());
  }

  private completeDatabase(given?: string): void {
    const [network, grafana] = [this.secret('network'), this.secret('grafana')];
    network.keep('DATABASE_URL', `postgres://rookery:${generateSecret()}@${BUNDLED_HOST}:5432/rookery`);
    if (given) network.set('DATABASE_URL', given);
    const url = new URL(serverUrls(network.read('DATABASE_URL', databaseUrl))[0]);

    // Grafana may be pointed at a standby, so its address follows the apps' only when that is given anew.
    const follow = given ? 'set' : 'keep';
    grafana[follow]('MONITOR_DATABASE_HOST', `${url.hostname}:${url.port || 5432}`);
    grafana[follow]('MONITOR_DATABASE_NAME', url.pathname.slice(1) || url.username);
    grafana[follow]('MONITOR_DATABASE_SSLMODE', sslModeOf(url));
    const authority = url.searchParams.get('sslrootcert') === MOUNTED_AUTHORITY ? MOUNTED_AUTHORITY : '';
    if (authority || grafana.get('MONITOR_DATABASE_SSLROOTCERT'))
      grafana[follow]('MONITOR_DATABASE_SSLROOTCERT', authority);
    const monitorPassword = grafana.keep('MONITOR_DATABASE_PASSWORD', generateSecret());
    if (url.hostname !== BUNDLED_HOST) return;

    const postgres = this.secret('postgres');
    postgres.keep('POSTGRES_PASSWORD', generateSecret());
    postgres.keep('ROOKERY_DATABASE_PASSWORD', url.password);
    postgres.set('MONITOR_DATABASE_PASSWORD', monitorPassword);
  }

  private app(name: string): EnvFile {
    return this.secret(name, `apps/${name}.env`);
  }

  private secret(name: string, path = `${name}.env`): EnvFile {
    this.deployed.set(name, this.file(path));
    return this.file(path);
  }

  private file(path: string): EnvFile {
    const file = this.files.get(path) ?? new EnvFile(join(this.folder, path));
    this.files.set(path, file);
    return file;
  }
}

/** Grafana has no modes that fall back to plain text. It verifies as the apps do. */
function sslModeOf({ searchParams }: URL): string {
  const mode = searchParams.get('sslmode') ?? (searchParams.has('sslrootcert') ? 'verify-full' : 'disable');
  if (mode === 'disable' || mode === 'verify-full') return mode;
  if (mode === 'no-verify') return 'require';
  if (searchParams.get('uselibpqcompat') !== 'true') return 'verify-full';
  return searchParams.has('sslrootcert') ? 'verify-ca' : 'require';
}
