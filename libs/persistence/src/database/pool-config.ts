import pg from 'pg';
import { serverUrls, type Settings } from '#config';
import { Primary } from './primary.js';
import { withAuthority } from './tls.js';

export type PoolConfig = pg.PoolConfig & { Client: new (config?: pg.ClientConfig) => pg.Client };

/** A connection string that node-postgres takes, for each server in `DATABASE_URL`. */
export function connectionStrings(databaseUrl: string): string[] {
  return serverUrls(databaseUrl).map(withAuthority);
}

/**
 * The options of a node-postgres pool that reads `DATABASE_URL` as Rookery does, and follows a failover.
 *
 * @example
 * new pg.Pool({ ...poolConfig(settings), max: 3 });
 * new DataSource({ type: 'postgres', extra: poolConfig(settings) });
 */
export function poolConfig(settings: Pick<Settings, 'DATABASE_URL' | 'CONNECT_TIMEOUT'>): PoolConfig {
  const servers = connectionStrings(settings.DATABASE_URL).map((connectionString) => ({
    connectionString,
    connectionTimeoutMillis: settings.CONNECT_TIMEOUT,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  }));
  const primary = new Primary(servers);

  class Client extends pg.Client {
    override connect(): Promise<this>;
    override connect(callback: (error: Error) => void): void;
    override connect(callback?: (error: Error) => void): Promise<this> | void {
      // A lost connection also fails the query that is using it. Without a listener it would end the process.
      this.on('error', () => {});
      const connected = primary.connect(this, () => super.connect());
      if (!callback) return connected.then(() => this);
      connected.then(callback as () => void, callback);
    }
  }
  return { ...servers[0], Client };
}
