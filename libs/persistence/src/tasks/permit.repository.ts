import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import type { LeasedTask } from './lease.repository.js';
import { ACQUIRE_PERMIT, GRANT_PERMITS, isLive } from '../commit/permits.sql.js';

/** Permits to run under a skill's concurrency key. */
@Injectable()
export class PermitRepository {
  constructor(private readonly database: Database) {}

  /** Says whether the execution may run. If not, its task is woken once it may. */
  async acquire(key: string, { id, fence }: LeasedTask, limit: number, leaseMs: number): Promise<boolean> {
    const [permit] = await this.database.query<{ granted: boolean }>(
      `SELECT ${ACQUIRE_PERMIT.name}($1, $2, $3, $4, $5) AS granted`,
      [key, leaseMs, id, fence, limit],
    );
    return permit!.granted;
  }

  async release(key: string, { id, fence }: LeasedTask, leaseMs: number): Promise<void> {
    await this.database.query(`SELECT ${GRANT_PERMITS.name}($1, $2, $3, $4)`, [key, leaseMs, id, fence]);
  }

  /** Passes on the permits that nobody will release, such as those of a replica that died. */
  async reclaim(agents: string[], leaseMs: number): Promise<void> {
    const keys = await this.database.query<{ key: string }>(
      `SELECT DISTINCT key FROM rookery.permits p WHERE granted AND agent = ANY ($1) AND NOT ${isLive('$2')}`,
      [agents, leaseMs],
    );
    for (const { key } of keys)
      await this.database.query(`SELECT ${GRANT_PERMITS.name}($1, $2, NULL, NULL)`, [key, leaseMs]);
  }
}
