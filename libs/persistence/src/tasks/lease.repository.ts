import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { STORED_TASK, type StoredTask } from './task-row.js';
import type { Lease } from './writes.js';

export interface Held {
  id: string;
  run: number;
}

/** Leases run on the database's clock, so replicas' clocks need not agree. */
@Injectable()
export class LeaseRepository {
  constructor(private readonly database: Database) {}

  /**
   * Claims queued tasks and, with `takeOver`, those whose holder went silent. No holder can have renewed its lease
   * while the database was down, so none is taken until it has been up for the length of one.
   */
  claim(
    agent: string,
    lease: Lease,
    most: number,
    takeOver: boolean,
  ): Promise<(StoredTask & { takenOver: boolean })[]> {
    return this.database.query(
      `WITH due AS MATERIALIZED (
         SELECT id, worker FROM rookery.tasks
         WHERE agent = $1 AND lease_until <= now()
           AND (worker IS NULL OR $5 AND pg_postmaster_start_time() < now() - $3 * interval '1 ms')
         ORDER BY lease_until LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED
       )
       UPDATE rookery.tasks t SET
         worker = $2, lease_until = now() + $3 * interval '1 ms', run = t.run + 1,
         attempts = CASE t.state WHEN 'submitted' THEN 1 ELSE t.attempts + 1 END
       FROM due WHERE t.id = due.id
       RETURNING ${STORED_TASK}, due.worker IS NOT NULL AS "takenOver"`,
      [agent, lease.worker, lease.leaseMs, most, takeOver],
    );
  }

  /** Returns the states of those that are still held. Rows are locked in the order that the group commit uses. */
  async renew(held: Held[], leaseMs: number): Promise<Map<string, string>> {
    const { rows } = await this.database.reserved.query<{ id: string; state: string }>(
      `WITH mine AS MATERIALIZED (
         SELECT t.id FROM rookery.tasks t JOIN unnest($1::uuid[], $2::integer[]) h(id, run) USING (id, run)
         WHERE t.worker IS NOT NULL ORDER BY t.id FOR NO KEY UPDATE OF t
       )
       UPDATE rookery.tasks t SET lease_until = now() + $3 * interval '1 ms' FROM mine WHERE t.id = mine.id
       RETURNING t.id, t.state`,
      [held.map(({ id }) => id), held.map(({ run }) => run), leaseMs],
    );
    return new Map(rows.map(({ id, state }) => [id, state]));
  }

  /** Gives a task back to the queue without using up an attempt. */
  async handOver({ id, run }: Held, worker: string): Promise<void> {
    await this.database.query(
      `UPDATE rookery.tasks SET worker = NULL, lease_until = now(), attempts = attempts - 1, run = run + 1
       WHERE id = $1 AND run = $2 AND worker = $3`,
      [id, run, worker],
    );
  }

  /** Lets go of a task that has ended: for good once its children are canceled, or else until `retryInMs` has passed. */
  async release({ id, run }: Held, retryInMs?: number): Promise<void> {
    await this.database.query(
      `UPDATE rookery.tasks SET worker = NULL, lease_until = now() + $3::integer * interval '1 ms', open_calls = $3 IS NOT NULL
       WHERE id = $1 AND run = $2 AND state IN ('completed', 'failed', 'canceled', 'rejected')`,
      [id, run, retryInMs],
    );
  }

  /** Stops counting at `most`. */
  async countQueued(agent: string, most: number): Promise<number> {
    const [row] = await this.database.query<{ count: number }>(
      `SELECT count(*)::integer FROM (
         SELECT FROM rookery.tasks WHERE agent = $1 AND lease_until <= now() AND worker IS NULL LIMIT $2
       ) queued`,
      [agent, most],
    );
    return row?.count ?? 0;
  }
}
