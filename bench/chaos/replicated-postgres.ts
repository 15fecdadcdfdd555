import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { EmbeddedPostgres, freePorts } from '#local';
import { eventually } from '#testing';

/** A PostgreSQL primary, and a place for its synchronous standby. The two change places at each failover. */
export class ReplicatedPostgres {
  standby?: EmbeddedPostgres;

  private constructor(
    private readonly folder: string,
    private readonly ports: number[],
    public primary: EmbeddedPostgres,
  ) {}

  static async start(): Promise<ReplicatedPostgres> {
    const folder = await mkdtemp(join(tmpdir(), 'rookery-replicated-'));
    const ports = await freePorts(2);
    const port = ports[0]!;
    return new ReplicatedPostgres(
      folder,
      ports,
      await EmbeddedPostgres.open({ folder: join(folder, `${port}`), port }),
    );
  }

  /** Lists both servers. */
  get url(): string {
    const { host, hostname } = new URL(this.primary.url);
    return this.primary.url.replace(host, this.ports.map((port) => `${hostname}:${port}`).join(','));
  }

  /** Restarts the primary, since the embedded PostgreSQL has no `pg_basebackup` to copy it while it runs. */
  async addStandby(): Promise<void> {
    const { primary } = this;
    const port = this.ports.find((other) => other !== primary.port)!;
    const folder = join(this.folder, `${port}`);
    await rm(folder, { recursive: true, force: true });
    await primary.stop();
    await promisify(execFile)('cp', ['-a', join(this.folder, `${primary.port}`), folder]);
    await writeFile(join(folder, 'data/standby.signal'), '');
    await primary.start();
    this.standby = await EmbeddedPostgres.open({ folder, port, settings: { primary_conninfo: primary.url } });
    await execute(primary, `ALTER SYSTEM SET synchronous_standby_names = '*'`);
    await execute(primary, 'SELECT pg_reload_conf()');
    const caughtUp = `SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming'`;
    await eventually(async () => (await execute(primary, caughtUp)) === 1);
  }

  /** Crashes the primary, and resolves once the standby has been promoted. */
  async failOver(): Promise<void> {
    await this.primary.stop('immediate');
    await this.primary.close();
    [this.primary, this.standby] = [this.standby!, undefined];
    await execute(this.primary, 'SELECT pg_promote()');
  }

  async drop(): Promise<void> {
    for (const server of [this.primary, this.standby]) {
      await server?.stop('immediate');
      await server?.close();
    }
    await rm(this.folder, { recursive: true, force: true });
  }
}

/** Gives the number of rows. */
async function execute({ url }: EmbeddedPostgres, sql: string): Promise<number | null> {
  const client = await new pg.Client(url).connect();
  return (await client.query(sql).finally(() => client.end())).rowCount;
}
