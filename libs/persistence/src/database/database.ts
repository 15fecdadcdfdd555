import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import pg from 'pg';
import { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { FairQueue, type Party } from '#capacity';
import type { Settings } from '#config';
import { unavailable } from '#protocol';
import { GroupCommit } from '../commit/group-commit.js';
import { TASK_FUNCTIONS } from '../commit/sql-functions.js';
import { EMPTY_WRITE } from '../commit/task-row.js';
import { entities, migrations } from '../schema.js';
import { RESERVE_BUDGET, SETTLE_USAGE } from '../spending/spending.sql.js';
import { DatabaseUnavailable, isUnavailable } from '../unavailable.js';
import { migrate } from './migrate.js';
import { NotificationListener, type SessionSetup } from './notification-listener.js';
import { poolConfig, type PoolConfig } from './pool-config.js';

export type DatabaseSettings = Pick<Settings, 'DATABASE_URL' | 'DATABASE_POOL_SIZE' | 'CONNECT_TIMEOUT'>;

/** For the group commit, whose bulky lane and second batch are seldom busy together, and the heartbeat. */
const RESERVED_CONNECTIONS = 3;
const QUERY_TIMEOUT_MS = 30_000;
const CLOSE_TIMEOUT_MS = 2000;
const MOST_WAITING_READS = 1000;
const TOO_MANY_READS = unavailable('Too many of your reads are waiting for the database');

/** The network's database. Apps in one process share one, and with it their connections and commits. */
export class Database {
  private static readonly logger = new Logger(Database.name);

  /** Commits, heartbeats and probes have their own connections, so that slow reads cannot cost a replica its leases. */
  readonly reserved: pg.Pool;
  readonly commits: GroupCommit;
  /** Users' reads wait here and not in the pool, so that the process's own queries wait for one of them at most. */
  readonly reads: FairQueue;
  private readonly pool: pg.Pool;
  private readonly hints: NotificationListener;

  private constructor(
    readonly dataSource: DataSource,
    connection: PoolConfig,
    /** How many migrations were run in opening it. */
    readonly migrated: number,
  ) {
    this.pool = (dataSource.driver as PostgresDriver).master as pg.Pool;
    this.reserved = new pg.Pool({ ...connection, max: RESERVED_CONNECTIONS });
    this.reads = new FairQueue(this.pool.options.max);
    this.commits = new GroupCommit(this.reserved, this.pool, connection.connectionTimeoutMillis!);
    this.hints = new NotificationListener(connection);
    this.reserved.on('error', Database.onConnectionLost);
  }

  /** Connects, and brings the schema up to date. */
  static async open(settings: DatabaseSettings): Promise<Database> {
    const connection = { ...poolConfig(settings), application_name: 'rookery', query_timeout: QUERY_TIMEOUT_MS };
    const options = {
      type: 'postgres',
      driver: pg,
      schema: 'rookery',
      installExtensions: false,
      poolSize: settings.DATABASE_POOL_SIZE,
      poolErrorHandler: Database.onConnectionLost,
    } as const;
    // Building an index may take far longer than a query is allowed.
    const migrator = new DataSource({ ...options, migrations, extra: { ...connection, query_timeout: undefined } });
    const dataSource = new DataSource({ ...options, entities, extra: connection });
    try {
      const functions = [...TASK_FUNCTIONS, RESERVE_BUDGET, SETTLE_USAGE];
      const migrated = await migrate(await migrator.initialize(), functions).finally(() => migrator.destroy());
      return new Database(await dataSource.initialize(), connection, migrated);
    } catch (error) {
      throw isUnavailable(error) ? new DatabaseUnavailable(error) : error;
    }
  }

  get connections(): Record<'busy' | 'idle' | 'awaited', number> {
    const total = (count: 'totalCount' | 'idleCount' | 'waitingCount') => this.pool[count] + this.reserved[count];
    return { busy: total('totalCount') - total('idleCount'), idle: total('idleCount'), awaited: total('waitingCount') };
  }

  async query<Row>(text: string, values: unknown[] = [], timeoutMs?: number): Promise<Row[]> {
    const query = { text, values, query_timeout: timeoutMs };
    return (await this.pool.query(query)).rows as Row[];
  }

  /** The read that a request begins with. It takes its user's turn, and is refused if too many of theirs are waiting. */
  async readFor<Result>(user: Party, read: () => Promise<Result>): Promise<Result> {
    if (this.reads.waitingOf(user) < MOST_WAITING_READS) return this.reads.run(user, read);
    this.reads.share.refusals++;
    throw TOO_MANY_READS;
  }

  /** Resolves if the database answers in time, and takes writes. */
  async ping(timeoutMs?: number): Promise<void> {
    const query = { text: EMPTY_WRITE, query_timeout: timeoutMs };
    await this.reserved.query(query);
  }

  /** Hints every listener on the channel, this process's too. It never fails: a listener polls as well. */
  async notify(channel: string, payload = ''): Promise<void> {
    await this.query('SELECT pg_notify($1, $2)', [channel, payload]).catch(() => {});
  }

  /** Returns the function that stops listening. */
  listen(channel: string, onHint: (payload: string) => void): () => void {
    return this.hints.listen(channel, onHint);
  }

  /** For what must last as long as the process's connection. Returns the function that stops setting it up. */
  inEachSession(setup: SessionSetup): () => void {
    return this.hints.inEachSession(setup);
  }

  async close(): Promise<void> {
    const closed = Promise.all([this.hints.close(), this.reserved.end(), this.dataSource.destroy()]);
    // A database that hangs says no goodbye.
    await Promise.race([closed, sleep(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
  }

  private static readonly onConnectionLost = (error: Error): void => {
    Database.logger.debug(`An idle connection was lost: ${error.message}`);
  };
}
