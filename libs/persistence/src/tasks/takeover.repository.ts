import { Injectable } from '@nestjs/common';
import { EMPTY_WRITE, STORED_TASK, type StoredTask } from '../commit/task-row.js';
import { Database } from '../database/database.js';

/** The group size of a suspect that nothing points to, which may be resumed beside any number of its like. */
export const ANY_GROUP_SIZE = 2 ** 31 - 1;
/** Into how many groups a crash divides the suspects that were on probation. */
const GROUPS = 10;
const SHORTEST_PROBATION_MS = 1000;

export interface TakenOver extends StoredTask {
  groupSize: number;
}

/** A replica whose leases are cut short, unless it was granted one after `silentSince`. */
export interface DeadReplica {
  replica: string;
  leaseMs: number;
  silentSince: Date;
}

/** Finds the tasks of replicas that went silent, and judges which of them may have killed their process. */
@Injectable()
export class TakeoverRepository {
  constructor(private readonly database: Database) {}

  /** It fails while the database takes no writes. */
  async survey(agents: string[]): Promise<{ now: Date; uptimeMs: number; anyExpired: boolean }> {
    const [survey] = await this.database.query<{ now: Date; uptimeMs: number; anyExpired: boolean }>(
      `WITH writable AS (${EMPTY_WRITE})
       SELECT now(), extract(epoch FROM now() - pg_postmaster_start_time())::float * 1000 AS "uptimeMs",
         (SELECT count(worker) > 0 FROM rookery.tasks WHERE agent = ANY ($1) AND lease_until <= now()) AS "anyExpired"`,
      [agents],
    );
    return survey!;
  }

  /**
   * Queues as suspects the tasks whose leases had expired by then, and those of the `dead`. A replica's leases expire a
   * little apart, and its tasks are judged together, once the last has. A much later lease shows that it lives.
   *
   * - Those that were on probation are resumed in smaller groups, and the others in any.
   * - If none was on probation, the crash came late. Those that were suspects before get a probation that covers it.
   * - The crash counts against a task only if it was the one on probation, or the replica's only task.
   */
  requeueExpired(
    agents: string[],
    expiredBy: Date | undefined,
    leaseMs: number,
    exceptIds: string[],
    dead: DeadReplica[] = [],
  ): Promise<TakenOver[]> {
    return this.database.query(
      `WITH held AS MATERIALIZED (
         SELECT id, fence, lease_until, replica, max(lease_until) OVER (PARTITION BY replica) AS last_lease, leased_at,
           greatest($2, "silentSince" + "leaseMs" * interval '1 ms') AS expired_by,
           CASE WHEN group_size IS NOT NULL THEN extract(epoch FROM leased_at - resumed_at) * 1000 END AS ran_ms,
           probation_ms
         FROM rookery.tasks CROSS JOIN regexp_replace(worker, '/[0-9]+$', '') replica
           LEFT JOIN json_to_recordset($5) dead (replica text, "leaseMs" float, "silentSince" timestamptz) USING (replica),
           LATERAL (SELECT lease_until - coalesce("leaseMs", $3::float) * interval '1 ms' AS leased_at) lease
         WHERE agent = ANY ($1) AND lease_until IS NOT NULL AND worker IS NOT NULL
       ),
       lost AS MATERIALIZED (
         SELECT id, fence, expired_by, leased_at, ran_ms, ran_ms < probation_ms AS on_probation,
           count(*) OVER replica AS tasks, count(*) FILTER (WHERE ran_ms < probation_ms) OVER replica AS probationers
         FROM held
         WHERE id <> ALL ($4)
           AND (last_lease <= expired_by OR lease_until <= $2 AND last_lease > lease_until + $3 * interval '0.5 ms')
         WINDOW replica AS (PARTITION BY replica)
       ),
       locked AS MATERIALIZED (
         SELECT lost.* FROM lost, LATERAL (
           SELECT FROM rookery.tasks
           WHERE id = lost.id AND fence = lost.fence AND worker IS NOT NULL AND lease_until <= expired_by
           FOR NO KEY UPDATE SKIP LOCKED
         ) t
       )
       UPDATE rookery.tasks t SET
         worker = NULL, fence = t.fence + 1, lease_until = leased_at,
         group_size = CASE
           WHEN on_probation THEN ceil(probationers / ${GROUPS}.0)
           WHEN probationers = 0 AND ran_ms IS NOT NULL THEN t.group_size
           ELSE ${ANY_GROUP_SIZE}
         END,
         probation_ms = CASE
           WHEN ran_ms IS NULL THEN greatest($3 / 5, ${SHORTEST_PROBATION_MS})
           WHEN probationers = 0 THEN least(2 * ran_ms + $3 / 2, ${2 ** 31 - 1})
           ELSE t.probation_ms
         END,
         crashes = coalesce(t.crashes, 0) + (tasks = 1 OR on_probation IS TRUE AND probationers = 1)::integer
       FROM locked WHERE t.id = locked.id
       RETURNING ${STORED_TASK}, t.group_size AS "groupSize"`,
      [agents, expiredBy, leaseMs, exceptIds, JSON.stringify(dead)],
    );
  }
}
