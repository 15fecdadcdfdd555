import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { ENDED, type TaskRow } from '../commit/task-row.js';
import { Database } from '../database/database.js';

/** A wait that something outside its task resolves. */
interface StoredCallback {
  agent: string;
  tenant: string;
  subject: string;
  body: string;
  answered: boolean;
}

export interface ExternalWait {
  id: string;
  key: string;
  kind: 'callback' | 'approval';
  scope?: string;
  /** JSON: a callback's schema, or what an approver is shown. */
  body: string;
  until?: string;
}

export interface WaitResolution {
  id: string;
  resolvedAt: Date;
  /** JSON, or null for a time-out. */
  resolution: string | null;
}

/** A child as its parent last saw it. */
export interface AwaitedChild {
  id: string;
  state: string;
  updatedAt?: string;
}

/** The wait `w` of the task `t` can still be resolved. A failed task keeps its callbacks open for its retry. */
export const OPEN_WAIT = `w.resolved_at IS NULL AND w.due_at > now()
  AND (t.state NOT IN ${ENDED} OR w.kind = 'callback' AND t.state = 'failed' AND t.undo IS NULL)`;

@Injectable()
export class WaitRepository {
  constructor(private readonly database: Database) {}

  /** Opens the wait, or moves it to the retry of its task. An open wait that it replaces under its key is withdrawn. */
  async register(task: TaskRow, { id, key, kind, scope, body, until = 'infinity' }: ExternalWait): Promise<void> {
    await this.database.query(
      `WITH replaced AS (DELETE FROM rookery.waits WHERE task_id = $2 AND key = $3 AND id <> $1 AND resolved_at IS NULL)
       INSERT INTO rookery.waits (id, task_id, key, kind, tenant, scope, body, due_at)
       SELECT $1, id, $3, $4, tenant, $5, $6, $7 FROM rookery.tasks WHERE id = $2
       ON CONFLICT (id) DO UPDATE SET task_id = $2 WHERE waits.task_id <> $2`,
      [id, task.id, key, kind, scope, body, until],
    );
  }

  /** Times out those of the waits that are due, and gives all that are resolved. One being resolved now comes later. */
  resolutionsOf(ids: string[]): Promise<WaitResolution[]> {
    return this.database.query(
      `WITH expired AS (
         UPDATE rookery.waits SET resolved_at = due_at WHERE id = ANY ($1) AND resolved_at IS NULL AND due_at <= now()
         RETURNING id, resolved_at, resolution
       )
       SELECT id, resolved_at AS "resolvedAt", resolution FROM expired UNION ALL
       SELECT id, resolved_at, resolution FROM rookery.waits WHERE id = ANY ($1) AND resolved_at IS NOT NULL`,
      [ids],
    );
  }

  async findCallback(id: string): Promise<StoredCallback | undefined> {
    const [callback] = await this.database.query<StoredCallback>(
      `SELECT agent, t.tenant, t.subject, body, resolution IS NOT NULL AS answered
       FROM rookery.waits w JOIN rookery.tasks t ON t.id = w.task_id
       WHERE w.id = $1 AND kind = 'callback'`,
      [id],
    );
    return callback;
  }

  /** Resolves the wait and wakes its task, unless the wait is no longer open. Says whether this call won. */
  async resolve(
    id: string,
    resolution: string,
    transaction: EntityManager = this.database.dataSource.manager,
  ): Promise<boolean> {
    const woken = await transaction.query<unknown[]>(
      `WITH won AS (
         UPDATE rookery.waits w SET resolved_at = now(), resolution = $2 FROM rookery.tasks t
         WHERE w.id = $1 AND t.id = w.task_id AND ${OPEN_WAIT} RETURNING t.id, t.agent
       ),
       wakeup AS (INSERT INTO rookery.wakeups SELECT id, agent FROM won)
       SELECT pg_notify('wakeups:' || agent, '') FROM won`,
      [id, resolution],
    );
    return woken.length > 0;
  }

  /** Has the next commit of any of the children wake their parent, and wakes it now if one has changed already. */
  async awaitChildren(parent: TaskRow, children: AwaitedChild[]): Promise<void> {
    await this.database.query(
      `WITH seen AS (SELECT * FROM unnest($3::uuid[], $4::text[], $5::timestamptz[]) seen (id, state, updated_at)),
       unchanged AS (
         UPDATE rookery.tasks t SET awaited_by = $1 FROM seen
         WHERE t.id = ANY ($3) AND t.id = seen.id AND t.state = seen.state AND t.updated_at = seen.updated_at RETURNING t.id
       )
       INSERT INTO rookery.wakeups SELECT $1, $2 WHERE (SELECT count(*) FROM unchanged) < cardinality($3)`,
      [
        parent.id,
        parent.agent,
        children.map(({ id }) => id),
        children.map(({ state }) => state),
        children.map(({ updatedAt }) => updatedAt),
      ],
    );
  }

  /**
   * Queues the agents' parked tasks that are due or have a wake-up, `most` of each kind for each agent. Gives their
   * number, and the time until the next timer.
   */
  async wake(agents: string[], most: number): Promise<{ woken: number; nextInMs: number | null }> {
    const [result] = await this.database.query<{ woken: number; nextInMs: number | null }>(
      `WITH due AS MATERIALIZED (
         SELECT id FROM unnest($1::text[]) a (agent), LATERAL (
           SELECT id FROM rookery.tasks WHERE agent = a.agent AND wake_at <= now()
           ORDER BY wake_at LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED
         ) timers
       ),
       called AS MATERIALIZED (
         SELECT t.id FROM rookery.wakeups w, LATERAL (
           SELECT id FROM rookery.tasks WHERE id = w.task_id AND lease_until IS NULL FOR NO KEY UPDATE SKIP LOCKED
         ) t WHERE w.agent = ANY ($1) LIMIT $2
       ),
       consumed AS (
         DELETE FROM rookery.wakeups w WHERE agent = ANY ($1)
           AND (task_id IN (SELECT id FROM called) OR NOT EXISTS (SELECT FROM rookery.tasks WHERE id = w.task_id OFFSET 0))
       ),
       woken AS (
         UPDATE rookery.tasks SET lease_until = least(wake_at, now()), wake_at = NULL
         WHERE id = ANY (ARRAY(SELECT id FROM due UNION SELECT id FROM called)) AND wake_at IS NOT NULL RETURNING id
       )
       SELECT (SELECT count(*)::integer FROM woken) AS woken, (
         SELECT extract(epoch FROM min(wake_at) - now())::float * 1000 FROM unnest($1::text[]) a (agent), LATERAL (
           SELECT wake_at FROM rookery.tasks WHERE agent = a.agent AND wake_at > now() AND wake_at < 'infinity'
           ORDER BY wake_at LIMIT 1
         ) next
       ) AS "nextInMs"`,
      [agents, most],
    );
    return result!;
  }
}
