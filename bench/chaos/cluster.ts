import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { App } from 'rookery';
import { type AppProcess, eventually, startNetwork, type TestNetwork } from 'rookery/testing';
import { loadSettings } from '#config';
import { builtAppEntry } from '#local';
import { type Effect, EffectsReader } from './effects.js';
import { Outside } from './outside.js';
import { ReplicatedPostgres } from './replicated-postgres.js';
import { VERSIONS } from './shop-app.js';

/** How long the shop keeps a finished task. The other apps keep theirs for the checker. */
export const RETAIN_MS = 2000;
const REPLICAS = 2;

const ENTRIES = {
  orchestrator: builtAppEntry('orchestrator'),
  probe: builtAppEntry('probe'),
  ledger: fileURLToPath(new URL('ledger-app.js', import.meta.url)),
  shop: fileURLToPath(new URL('shop-app.js', import.meta.url)),
  claims: fileURLToPath(new URL('claims-app.js', import.meta.url)),
};
export type AppName = keyof typeof ENTRIES;

const QUICK_SETTINGS = {
  LEASE: '2s',
  DRAIN_TIMEOUT: '300ms',
  // Faults come far more often than in life, and a task that meets three of them is not a poisonous one.
  MAX_ATTEMPTS: '20',
  RATE_LIMIT_PER_SECOND: '100000',
};

/** Two processes of each app, and a PostgreSQL of their own. */
export class Cluster {
  readonly replicas: Record<AppName, AppProcess[]> = { orchestrator: [], probe: [], ledger: [], shop: [], claims: [] };
  /** A replica of the shop that has the skills which its first release lacks. */
  upgradedShopUrl?: string;
  /** Whether a replica of the shop may be running the release that will be withdrawn. */
  hasBadRelease = false;
  /** The apps that said they were ready while they could not write. */
  readonly readyWhileReadOnly: string[] = [];
  /** For each failover, how long after the promotion every replica was serving again. */
  readonly failoverMs: number[] = [];
  readonly folder = mkdtempSync(join(tmpdir(), 'rookery-chaos-'));
  readonly ledgerFile = join(this.folder, 'ledger');
  readonly turnsFile = join(this.folder, 'turns');
  private readonly effectsReader = new EffectsReader(join(this.folder, 'effects'));

  private constructor(
    readonly postgres: ReplicatedPostgres,
    readonly network: TestNetwork,
    readonly outside: Outside,
    readonly leaseMs: number,
  ) {}

  static async start({ withoutRetryKeys = false, defaultSettings = false }): Promise<Cluster> {
    const postgres = await ReplicatedPostgres.start();
    const outside = await Outside.start();
    const env = {
      ...(!defaultSettings && QUICK_SETTINGS),
      PUSH_ALLOW_HOSTS: outside.receiverHost,
      PUSH_ALLOW_PUBLIC: 'false',
    };
    const network = await startNetwork({ apps: [], env, databaseUrl: postgres.url });
    const cluster = new Cluster(postgres, network, outside, loadSettings({ ...env, DATABASE_URL: postgres.url }).LEASE);
    try {
      await cluster.spawnAll(withoutRetryKeys);
    } catch (error) {
      await cluster.close();
      throw error;
    }
    return cluster;
  }

  /** Lets any replica write to any task, to show that the checker notices. */
  async removeFencing(): Promise<void> {
    const { database } = this.network;
    const [row] = await database.query<{ sql: string }>(
      `SELECT pg_get_functiondef(oid) AS sql FROM pg_proc WHERE starts_with(proname, 'commit_writes') ORDER BY oid DESC`,
    );
    const unfenced = row!.sql.replace(/AND \(t\.state NOT IN .*\s+AND \(a\.\w+ IS NULL .*/, '');
    if (unfenced === row!.sql) throw new Error('The fence was not found in rookery.commit_writes');
    await database.query(unfenced);
  }

  /** Restarts the shop's replicas, one after the other, as another release. */
  async deploy(version: string): Promise<void> {
    for (const replica of this.replicas.shop) {
      await replica.stop('SIGTERM');
      Object.assign(replica.env, { SHOP_VERSION: version });
      await replica.start();
      this.upgradedShopUrl ??= replica.url;
    }
  }

  /** Resolves once every replica has been ready, and each of the probe's has completed a new task. */
  async serving(): Promise<void> {
    const patience = { timeoutMs: 60_000 };
    const isReady = async ({ url }: AppProcess): Promise<boolean> => {
      const response = await fetch(`${url}/health/ready`);
      await response.body?.cancel();
      return response.ok;
    };
    const completesTask = async ({ url }: AppProcess): Promise<boolean> => {
      const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: 'echo' }] };
      const body = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } };
      const response = await this.network.fetch('/agents/probe', { url, body, headers: { 'a2a-version': '1.0' } });
      return (await response.text()).includes('TASK_STATE_COMPLETED');
    };
    await Promise.all([
      ...Object.values(this.replicas)
        .flat()
        .map((replica) => eventually(() => isReady(replica), patience)),
      ...this.replicas.probe.map((replica) => eventually(() => completesTask(replica), patience)),
    ]);
  }

  /** Turns retention on for the top tasks of runs too, which lets their children go. */
  async retireRuns(): Promise<void> {
    const replica = this.replicas.orchestrator[0]!;
    await replica.stop('SIGTERM');
    Object.assign(replica.env, { RETAIN_FINISHED: `${RETAIN_MS}ms` });
    await replica.start();
  }

  /** What has been done so far, by business key. */
  effects(): Map<string, Effect[]> {
    return this.effectsReader.read();
  }

  async ids(sql: string): Promise<string[]> {
    return (await this.network.database.query<{ id: string }>(sql)).map(({ id }) => id);
  }

  /** The ids that a query still gives once their number has stopped falling for 15 leases. */
  async remaining(sql: string): Promise<string[]> {
    let left = await this.ids(sql);
    for (let fellAt = Date.now(); left.length > 0 && Date.now() - fellAt < this.leaseMs * 15;) {
      const before = left.length;
      await sleep(500);
      left = await this.ids(sql);
      if (left.length < before) fellAt = Date.now();
    }
    return left;
  }

  /** Ends every connection that a replica has to the database. */
  async cutConnections({ env }: AppProcess): Promise<void> {
    const name = new URLSearchParams(env.DATABASE_URL!.split('?')[1]).get('application_name');
    const cut = 'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1';
    await eventually(async () => (await this.network.database.query(cut, [name])).length > 0);
  }

  async close(): Promise<void> {
    await this.network.close();
    await this.outside.close();
    await this.postgres.drop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async spawnAll(withoutRetryKeys: boolean): Promise<void> {
    for (const file of [this.ledgerFile, this.turnsFile, this.effectsReader.file]) writeFileSync(file, '');
    const shop = {
      SHOP_FOLDER: this.folder,
      SHOP_VERSION: VERSIONS.first,
      RETAIN_FINISHED: `${RETAIN_MS}ms`,
      NODE_OPTIONS: withoutRetryKeys ? `--import=${new URL('without-retry-keys.js', import.meta.url).href}` : '',
    };
    for (const [name, entry] of Object.entries(ENTRIES) as [AppName, string][]) {
      const { default: app } = (await import(pathToFileURL(entry).href)) as { default: App };
      for (let n = 0; n < REPLICAS; n++) {
        const env = {
          DATABASE_URL: `${this.postgres.url}?application_name=${name}-${n}`,
          EFFECTS_FILE: this.effectsReader.file,
          CLAIMS_FOLDER: this.folder,
          LEDGER_FILE: this.ledgerFile,
          TURNS_FILE: this.turnsFile,
          ORCHESTRATOR_URL: this.replicas.orchestrator[n]?.url,
          ...(name === 'shop' && shop),
          ...(name === 'claims' && this.outside.model.env),
        };
        this.replicas[name].push(await this.network.spawnReplica(app, env, entry));
      }
    }
    const { url } = this.replicas.orchestrator[0]!;
    await eventually(async () => {
      const { items } = await this.network.json<{ items: { name: string; instances: unknown[] }[] }>('/api/v1/agents', {
        url,
      });
      return ['ledger', 'claims', 'shop'].every(
        (app) => items.find(({ name }) => name === app)?.instances.length === REPLICAS,
      );
    });
  }
}
