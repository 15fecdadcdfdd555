import type pg from 'pg';

/**
 * A connection that is kept from one statement to the next. The pool would hand it out again only after everything
 * that waited for the last statement had run, and PostgreSQL would be idle meanwhile.
 */
export class HeldConnection {
  client?: pg.PoolClient;

  constructor(private readonly pool: pg.Pool) {}

  async take(): Promise<pg.PoolClient> {
    return (this.client = await this.pool.connect());
  }

  releaseIfWanted(): void {
    if (this.pool.waitingCount > 0) this.release();
  }

  release(isBroken = false): void {
    this.client?.release(isBroken);
    this.client = undefined;
  }
}
