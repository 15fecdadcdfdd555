import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { App } from 'rookery';
import {
  type AppProcess,
  eventually,
  startNetwork,
  startTestPostgres,
  type TestNetwork,
  type TestPostgres,
} from 'rookery/testing';
import { builtAppEntry } from '#local';

export const LEASE_MS = 2000;
const REPLICAS = 2;

const ENTRIES = {
  orchestrator: builtAppEntry('orchestrator'),
  probe: builtAppEntry('probe'),
  ledger: fileURLToPath(new URL('ledger-app.js', import.meta.url)),
};
export type AppName = keyof typeof ENTRIES;

const SETTINGS = {
  LEASE: `${LEASE_MS}ms`,
  DRAIN_TIMEOUT: '300ms',
  // Faults come far more often than in life, and a task that meets three of them is not a poisonous one.
  MAX_ATTEMPTS: '20',
  RATE_LIMIT_PER_SECOND: '100000',
};

/** Two processes of each app, and a PostgreSQL of their own. */
export class Cluster {
  readonly replicas: Record<AppName, AppProcess[]> = { orchestrator: [], probe: [], ledger: [] };
  private readonly folder = mkdtempSync(join(tmpdir(), 'rookery-chaos-'));
  readonly ledgerFile = join(this.folder, 'ledger');

  private constructor(
    readonly postgres: TestPostgres,
    readonly network: TestNetwork,
  ) {}

  static async start(): Promise<Cluster> {
    const postgres = await startTestPostgres();
    const cluster = new Cluster(postgres, await startNetwork({ apps: [], env: SETTINGS, databaseUrl: postgres.url }));
    try {
      await cluster.spawnAll();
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
      `SELECT pg_get_functiondef('rookery.commit_writes'::regproc) AS sql`,
    );
    const unfenced = row!.sql.replace(/AND t\.state NOT IN .*\s+AND \(a\.run IS NULL .*/, '');
    if (unfenced === row!.sql) throw new Error('The fence was not found in rookery.commit_writes');
    await database.query(unfenced);
  }

  async close(): Promise<void> {
    await this.network.close();
    await this.postgres.drop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async spawnAll(): Promise<void> {
    writeFileSync(this.ledgerFile, '');
    for (const [name, entry] of Object.entries(ENTRIES) as [AppName, string][]) {
      const { default: app } = (await import(pathToFileURL(entry).href)) as { default: App };
      for (let n = 0; n < REPLICAS; n++) {
        const env = { LEDGER_FILE: this.ledgerFile, ORCHESTRATOR_URL: this.replicas.orchestrator[n]?.url };
        this.replicas[name].push(await this.network.spawnReplica(app, env, entry));
      }
    }
    const { url } = this.replicas.orchestrator[0]!;
    await eventually(async () => {
      const { items } = await this.network.json<{ items: { name: string; instances: unknown[] }[] }>('/api/v1/agents', {
        url,
      });
      return items.find(({ name }) => name === 'ledger')?.instances.length === REPLICAS;
    });
  }
}
