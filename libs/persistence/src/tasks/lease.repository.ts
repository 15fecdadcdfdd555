import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { STORED_TASK, type StoredTask } from './task-row.js';
import type { TaskState } from './task.entity.js';
import type { Lease } from './writes.js';

export interface Held {
  id: string;
  run: number;
}

export interface Claimed extends StoredTask {
  takenOver: boolean;
  /** The body of its only entry, if that is small. It spares most queued tasks a read of their own. */
  opening: string | null;
}

export interface Survey {
  now: Date;
  uptimeMs: number;
  /** For each agent, its tasks that are queued or past their lease. */
  due: number[];
}

const SMALL_TASK_BYTES = 32 * 1024;

/** Leases run on the database's clock, so replicas' clocks need not agree. */
@Injectable()
export class LeaseRepository {
  constructor(private readonly database: Database) {}

  /** What there is to claim. Counting stops at `most` for each agent. */
  async survey(agents: string[], most: number): Promise<Survey> {
    const [survey] = await this.database.query<Survey>(
      `SELECT now(), extract(epoch FROM now() - pg_postmaster_start_time())::float * 1000 AS "uptimeMs",
         array_agg((
           SELECT count(*)::integer FROM (
             SELECT FROM rookery.tasks WHERE agent = a.name AND lease_until <= now() LIMIT $2
           ) due
         ) ORDER BY a.place) AS due
       FROM unnest($1::text[]) WITH ORDINALITY a(name, place)`,
      [agents, most],
    );
    return survey!;
  }

  /** Claims queued tasks, and takes over those whose lease had expired by `expiredBy`. */
  claim(agent: string, lease: Lease, most: number, expiredBy?: Date): Promise<Claimed[]> {
    return this.database.query(
      `WITH due AS MATERIALIZED (
         SELECT id, worker FROM rookery.tasks
         WHERE agent = $1 AND lease_until <= now() AND (worker IS NULL OR lease_until <= $5)
         ORDER BY lease_until LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED
       )
       UPDATE rookery.tasks t SET
         worker = $2, lease_until = now() + $3 * interval '1 ms', run = t.run + 1,
         attempts = CASE t.state WHEN 'submitted' THEN 1 ELSE t.attempts + 1 END
       FROM due WHERE t.id = due.id
       RETURNING ${STORED_TASK}, due.worker IS NOT NULL AS "takenOver", (
         SELECT body FROM rookery.task_events WHERE task_id = t.id AND seq = 1 AND t.seq = 1 AND t.size <= ${SMALL_TASK_BYTES}
       ) AS opening`,
      [agent, lease.worker, lease.leaseMs, most, expiredBy],
    );
  }

  /**
   * Returns the states of those that were renewed. If it waits for locked rows, which it does in the order that the
   * group commit uses, then the others are no longer held.
   *
   * Each is looked up by its key. Given a join, statistics from a quiet hour would have the planner expect one running
   * task, and compare every one with every other.
   */
  async renew(held: Held[], leaseMs: number, lockedRows: 'wait' | 'skip'): Promise<Map<string, TaskState>> {
    const query = {
      text: `
        UPDATE rookery.tasks SET lease_until = now() + $3 * interval '1 ms' WHERE id = ANY (ARRAY(
          SELECT t.id FROM (SELECT * FROM unnest($1::uuid[], $2::integer[]) h(id, run) ORDER BY id) h, LATERAL (
            SELECT id FROM rookery.tasks WHERE id = h.id AND run = h.run AND worker IS NOT NULL
            FOR NO KEY UPDATE ${lockedRows === 'skip' ? 'SKIP LOCKED' : ''}
          ) t
        )) RETURNING id, state`,
      values: [held.map(({ id }) => id), held.map(({ run }) => run), leaseMs],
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

  /** Gives a task back to the queue without using up an attempt. With `worker`, only if that grant holds it. */
  async handOver({ id, run, worker }: Held & { worker?: string }): Promise<void> {
    await this.database.query(
      `UPDATE rookery.tasks SET worker = NULL, lease_until = now(), attempts = attempts - 1, run = run + 1
       WHERE id = $1 AND run = $2 AND worker = coalesce($3, worker)`,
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
}
