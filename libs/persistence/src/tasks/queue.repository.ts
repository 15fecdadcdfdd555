import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { LOCK_QUEUED, SURVEY_QUEUE } from '../commit/queue.sql.js';
import { STORED_TASK, type StoredTask } from '../commit/task-row.js';
import type { Lease } from '../commit/writes.js';

export interface Claimed extends StoredTask {
  /** How long nobody had been running it. */
  idleMs: number;
  /** The body of its only entry, if that is small. It spares most queued tasks a read of their own. */
  opening: string | null;
  /** For a suspect: how long it must run to be cleared. */
  probationMs: number | null;
  /** The crashes in this turn for which it was the only suspect. */
  crashes: number;
}

/** One user's queued tasks that need the same of a replica. */
export interface DueTasks {
  agent: string;
  tenant: string;
  owner: string;
  /** Null for tasks that have ended, and only have children to cancel. */
  skill: string | null;
  versionRange: string | null;
  logFormat: number;
  /** Set for suspects. */
  groupSize: number | null;
  count: number;
}

export interface ClaimFilter {
  /** Claims the suspects with this group size. Unset, it claims no suspect. */
  groupSize?: number;
  /** The newest that the replica reads. */
  logFormat: number;
  except: { skills: string[]; versionRanges: string[]; ids?: string[] };
}

const SMALL_TASK_BYTES = 32 * 1024;

@Injectable()
export class QueueRepository {
  constructor(private readonly database: Database) {}

  /** What there is to claim, the longest waiting first. Counting stops at `most` for each user of an agent. */
  survey(agents: string[], most: number): Promise<DueTasks[]> {
    return this.database.query(
      `SELECT agent, tenant, owner, skill, "versionRange", "logFormat", "groupSize", count::integer
       FROM unnest($1::text[]) a (agent), ${SURVEY_QUEUE.name}(agent, $2) ORDER BY since`,
      [agents, most],
    );
  }

  /** Claims up to so many tasks of each owner. */
  claim(agent: string, lease: Lease, counts: Map<string, number>, filter: ClaimFilter): Promise<Claimed[]> {
    const { groupSize, logFormat, except } = filter;
    return this.database.query(
      `WITH due AS MATERIALIZED (SELECT * FROM ${LOCK_QUEUED.name}($1, $2, $3, $4, $5, $6, $7, $10))
       UPDATE rookery.tasks t SET
         worker = $8, lease_until = now() + $9 * interval '1 ms', fence = t.fence + 1,
         attempts = CASE t.state WHEN 'submitted' THEN 1 ELSE t.attempts + 1 END,
         resumed_at = CASE WHEN t.group_size IS NOT NULL THEN now() END
       FROM due WHERE t.id = due.task_id
       RETURNING ${STORED_TASK}, t.probation_ms AS "probationMs", coalesce(t.crashes, 0) AS crashes,
         round(extract(epoch FROM now() - due.since) * 1000)::float AS "idleMs",
         (
           SELECT body FROM rookery.task_events WHERE task_id = t.id AND seq = 1 AND t.seq = 1 AND t.size <= ${SMALL_TASK_BYTES}
         ) AS opening`,
      // prettier-ignore
      [
        agent, [...counts.keys()], [...counts.values()], groupSize, logFormat, except.skills, except.versionRanges,
        lease.worker, lease.leaseMs, except.ids ?? [],
      ],
    );
  }
}
