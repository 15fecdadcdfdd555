import { Injectable } from '@nestjs/common';
import type pg from 'pg';
import { Database } from '../database/database.js';
import { isDirect } from '../direct-connections.js';

/** The first of the two keys of every presence's advisory lock. */
const LOCK_CLASS = 1798935000;

export interface Presence {
  replica: string;
  agents: string[];
  leaseMs: number;
}

/** A replica that holds leases, and has lost its presence. */
export interface Absent {
  replica: string;
  leaseMs: number;
  /** When it was last granted a lease, or had one renewed. */
  leasedAt: Date;
}

/**
 * A replica's presence is an advisory lock of its session. PostgreSQL drops it as soon as the process dies and its
 * connection closes, and keeps it for a process that is slow, blocked or frozen.
 */
@Injectable()
export class PresenceRepository {
  constructor(private readonly database: Database) {}

  /** Takes the presence, and again on each new connection. Gives the function that stops doing so. */
  hold({ replica, agents, leaseMs }: Presence, onTaken: () => void): () => void {
    return this.database.inEachSession(async (client) => {
      // A pooler's sessions say nothing of its client's life.
      if (!isDirect(client)) return;
      // The lock is shared because an earlier session of this replica may linger.
      await client.query({
        text: `WITH locked AS MATERIALIZED (SELECT pg_advisory_lock_shared(${LOCK_CLASS}, hashtext($1)))
         INSERT INTO rookery.presences SELECT $1, $2, $3, pg_postmaster_start_time(), now() FROM locked
         ON CONFLICT (replica) DO UPDATE SET server_started_at = excluded.server_started_at, taken_at = now()`,
        values: [replica, agents, leaseMs],
        query_timeout: 3000,
      } as pg.QueryConfig);
      onTaken();
    });
  }

  /** The absent replicas of these agents. One that has no lease left is forgotten. `now` is when they were seen so. */
  findAbsent(agents: string[]): Promise<(Absent & { now: Date })[]> {
    return this.database.query(
      `WITH absent AS MATERIALIZED (
         SELECT p.*, (
           SELECT max(lease_until) FROM rookery.tasks
           WHERE agent = ANY (p.agents) AND lease_until > now() AND starts_with(worker, p.replica || '/')
         ) AS last_lease
         FROM rookery.presences p WHERE hashtext(replica)::oid NOT IN (
           SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND classid = ${LOCK_CLASS} AND objsubid = 2
         )
       ),
       forgotten AS (
         DELETE FROM rookery.presences p USING absent a
         WHERE p.replica = a.replica AND p.taken_at = a.taken_at AND a.last_lease IS NULL
       )
       SELECT replica, lease_ms AS "leaseMs", last_lease - lease_ms * interval '1 ms' AS "leasedAt", now() FROM absent
       WHERE last_lease IS NOT NULL AND agents && $1 AND server_started_at = pg_postmaster_start_time()`,
      [agents],
    );
  }
}
