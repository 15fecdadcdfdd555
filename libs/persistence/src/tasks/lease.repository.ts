import { Injectable } from '@nestjs/common';
import type { TaskState } from '#protocol';
import { Database } from '../database/database.js';
import { ENDED } from '../commit/task-row.js';

export interface LeasedTask {
  id: string;
  fence: number;
}

/** Leases run on the database's clock, so replicas' clocks need not agree. */
@Injectable()
export class LeaseRepository {
  constructor(private readonly database: Database) {}

  /**
   * Returns the states of those that were renewed. If it waits for locked rows, which it does in the order that the
   * group commit uses, then the others are no longer held.
   *
   * Each is looked up by its key. Given a join, statistics from a quiet hour would have the planner expect one running
   * task, and compare every one with every other.
   */
  async renew(held: LeasedTask[], leaseMs: number, lockedRows: 'wait' | 'skip'): Promise<Map<string, TaskState>> {
    const query = {
      text: `
        UPDATE rookery.tasks SET lease_until = now() + $3 * interval '1 ms' WHERE id = ANY (ARRAY(
          SELECT t.id FROM (SELECT * FROM unnest($1::uuid[], $2::integer[]) h(id, fence) ORDER BY id) h, LATERAL (
            SELECT id FROM rookery.tasks WHERE id = h.id AND fence = h.fence AND worker IS NOT NULL
            FOR NO KEY UPDATE ${lockedRows === 'skip' ? 'SKIP LOCKED' : ''}
          ) t
        )) RETURNING id, state`,
      values: [held.map(({ id }) => id), held.map(({ fence }) => fence), leaseMs],
      // A connection that died silently must leave time to try another.
      query_timeout: Math.max(leaseMs / 3, 1000),
    };
    type Row = { id: string; state: TaskState };
    const rows =
      lockedRows === 'skip'
        ? (await this.database.reserved.query<Row>(query)).rows
        : await this.database.query<Row>(query.text, query.values);
    return new Map(rows.map(({ id, state }) => [id, state]));
  }

  /** Gives a task back to the queue without using up an attempt. With `worker`, only if that lease holds it.
   * With `logFormat`, only a replica that reads that format may claim it again. */
  async handOver(
    { id, fence, worker, idleMs = 0 }: LeasedTask & { worker?: string; idleMs?: number },
    logFormat?: number,
  ): Promise<void> {
    await this.database.query(
      `UPDATE rookery.tasks SET worker = NULL, lease_until = now() - $5 * interval '1 ms', attempts = attempts - 1,
         fence = fence + 1, log_format = greatest(log_format, $4)
       WHERE id = $1 AND fence = $2 AND worker = coalesce($3, worker)`,
      [id, fence, worker, logFormat, idleMs],
    );
  }

  /** Lets go of a task that has ended: for good once it is cleaned up, or else until `retryInMs` has passed. */
  async release({ id, fence }: LeasedTask, retryInMs?: number): Promise<void> {
    await this.database.query(
      `UPDATE rookery.tasks SET worker = NULL, lease_until = now() + $3::integer * interval '1 ms', open_calls = $3 IS NOT NULL,
         attempts = 0, group_size = NULL, crashes = NULL
       WHERE id = $1 AND fence = $2 AND state IN ${ENDED}`,
      [id, fence, retryInMs],
    );
  }

  /** Has the undos that were given up on tried again. Says whether there were any. */
  async undoAgain(id: string): Promise<boolean> {
    const queued = await this.database.query(
      `UPDATE rookery.tasks SET undo = 'pending', lease_until = now(), worker = NULL, fence = fence + 1
       WHERE id = $1 AND undo = 'failed' RETURNING pg_notify('queue:' || agent, '')`,
      [id],
    );
    return queued.length > 0;
  }
}
