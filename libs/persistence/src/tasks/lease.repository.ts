import { Injectable } from '@nestjs/common';
import type { TaskState } from '#protocol';
import { EMPTY_WRITE, ENDED, STORED_TASK, type StoredTask } from '../commit/task-row.js';
import type { Lease } from '../commit/writes.js';
import { Database } from '../database/database.js';

export interface LeasedTask {
  id: string;
  fence: number;
}

export interface Claimed extends StoredTask {
  takenOver: boolean;
  /** How long nobody had been running it. */
  idleMs: number;
  /** The body of its only entry, if that is small. It spares most queued tasks a read of their own. */
  opening: string | null;
}

export interface Survey {
  now: Date;
  uptimeMs: number;
  due: DueTasks[];
}

/** Tasks that are queued or past their lease, and need the same of a replica. */
export interface DueTasks {
  agent: string;
  /** Null for tasks that have ended, and only have children to cancel. */
  skill: string | null;
  versionRange: string | null;
  logFormat: number;
  count: number;
}

export interface ClaimFilter {
  /** Tasks whose lease had expired by then are taken over. Unset, none is. */
  expiredBy?: Date;
  /** The newest that the replica reads. */
  logFormat: number;
  except: { skills: string[]; versionRanges: string[]; ids: string[] };
}

const SMALL_TASK_BYTES = 32 * 1024;
const NEEDS_SKILL = `(state NOT IN ${ENDED} OR undo IS NOT DISTINCT FROM 'pending')`;

/** Leases run on the database's clock, so replicas' clocks need not agree. */
@Injectable()
export class LeaseRepository {
  constructor(private readonly database: Database) {}

  /** What there is to claim. Counting stops at `most` for each agent. It fails while the database takes no writes. */
  async survey(agents: string[], most: number): Promise<Survey> {
    const [survey] = await this.database.query<Survey>(
      `WITH writable AS (${EMPTY_WRITE})
       SELECT now(), extract(epoch FROM now() - pg_postmaster_start_time())::float * 1000 AS "uptimeMs",
         coalesce(json_agg(kinds), '[]') AS due
       FROM (
         SELECT a.agent, due.*, count(*) FROM unnest($1::text[]) a(agent), LATERAL (
           SELECT CASE WHEN ${NEEDS_SKILL} THEN skill END AS skill,
             version_range AS "versionRange", log_format AS "logFormat"
           FROM rookery.tasks WHERE agent = a.agent AND lease_until <= now() LIMIT $2
         ) due GROUP BY 1, 2, 3, 4
       ) kinds`,
      [agents, most],
    );
    return survey!;
  }

  /** Claims queued tasks and takes over expired ones, oldest first. */
  claim(agent: string, lease: Lease, most: number, { expiredBy, logFormat, except }: ClaimFilter): Promise<Claimed[]> {
    return this.database.query(
      `WITH due AS MATERIALIZED (
         SELECT id, worker, lease_until FROM rookery.tasks
         WHERE agent = $1 AND lease_until <= now() AND (worker IS NULL OR lease_until <= $5)
           AND log_format <= $6 AND id <> ALL ($9)
           AND (skill <> ALL ($7) AND coalesce(version_range, '') <> ALL ($8) OR NOT ${NEEDS_SKILL})
         ORDER BY lease_until LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED
       )
       UPDATE rookery.tasks t SET
         worker = $2, lease_until = now() + $3 * interval '1 ms', fence = t.fence + 1,
         attempts = CASE t.state WHEN 'submitted' THEN 1 ELSE t.attempts + 1 END
       FROM due WHERE t.id = due.id
       RETURNING ${STORED_TASK}, due.worker IS NOT NULL AS "takenOver",
         round(extract(epoch FROM now() - due.lease_until) * 1000 + (due.worker IS NOT NULL)::integer * $3)::float AS "idleMs",
         (
           SELECT body FROM rookery.task_events WHERE task_id = t.id AND seq = 1 AND t.seq = 1 AND t.size <= ${SMALL_TASK_BYTES}
         ) AS opening`,
      [agent, lease.worker, lease.leaseMs, most, expiredBy, logFormat, except.skills, except.versionRanges, except.ids],
    );
  }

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
  async handOver({ id, fence, worker }: LeasedTask & { worker?: string }, logFormat?: number): Promise<void> {
    await this.database.query(
      `UPDATE rookery.tasks SET worker = NULL, lease_until = now(), attempts = attempts - 1, fence = fence + 1,
         log_format = greatest(log_format, $4)
       WHERE id = $1 AND fence = $2 AND worker = coalesce($3, worker)`,
      [id, fence, worker, logFormat],
    );
  }

  /** Lets go of a task that has ended: for good once it is cleaned up, or else until `retryInMs` has passed. */
  async release({ id, fence }: LeasedTask, retryInMs?: number): Promise<void> {
    await this.database.query(
      `UPDATE rookery.tasks SET worker = NULL, lease_until = now() + $3::integer * interval '1 ms', open_calls = $3 IS NOT NULL, attempts = 0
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
