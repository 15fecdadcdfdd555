import { Injectable } from '@nestjs/common';
import { ENDED, STORED_TASK, type StoredTask } from '../commit/task-row.js';
import type { NewPushConfig } from '../commit/writes.js';
import { Database } from '../database/database.js';

/** The right to deliver one webhook's events, until its lease ends. */
export interface PushClaim {
  claim: string;
  configId: string;
  version: string;
  encrypted: string;
  cursor: number;
  failures: number;
  task: StoredTask;
}

/** A webhook that has events waiting, and whose task it is. */
export interface DueWebhook {
  taskId: string;
  configId: string;
  tenant: string;
  subject: string;
}

const DUE = 'p.cursor < p.head AND p.due_at <= now()';
const CLAIMED = 'task_id = $1 AND id = $2 AND claim = $3';

/** Ends a statement whose `changed` gives a task's id, so that the audit row is committed with the change. */
const audited = (action: string, actors: string) => `
  INSERT INTO rookery.audit_logs (action, tenant, issuer, subject, actors, agent, task_id, trace_id)
  SELECT '${action}', tenant, issuer, subject, ${actors}, agent, id, trace_id
  FROM changed JOIN rookery.tasks ON id = task_id RETURNING id`;

@Injectable()
export class PushRepository {
  constructor(private readonly database: Database) {}

  /**
   * Adds or replaces a webhook, unless the task has `limit` others. The lock on the task's row keeps a commit from
   * passing unseen. A task that has ended owes its last event, since its caller may have lost a race with it.
   */
  async save(
    taskId: string,
    { id, version, encrypted }: NewPushConfig,
    limit: number,
    actors: readonly string[],
  ): Promise<boolean> {
    const saved = await this.database.query(
      `WITH changed AS (
         INSERT INTO rookery.push_configs (task_id, id, agent, version, sealed, cursor, head)
         SELECT id, $2, agent, $3, $4, seq - (state IN ${ENDED})::integer, seq
         FROM rookery.tasks
         WHERE id = $1 AND (SELECT rookery.has_room_for_webhook($1, $2, $5))
         FOR SHARE
         ON CONFLICT (task_id, id) DO UPDATE
         SET version = excluded.version, sealed = excluded.sealed, failures = 0,
           due_at = CASE WHEN push_configs.claim IS NULL THEN now() ELSE push_configs.due_at END
         RETURNING task_id
       ) ${audited('webhook.created', '$6')}`,
      [taskId, id, version, encrypted, limit, actors.join(' ')],
    );
    return saved.length > 0;
  }

  async hasRoom(taskId: string, id: string, limit: number): Promise<boolean> {
    const sql = 'SELECT WHERE rookery.has_room_for_webhook($1, $2, $3)';
    return (await this.database.query(sql, [taskId, id, limit])).length > 0;
  }

  list(taskId: string, after = ''): Promise<NewPushConfig[]> {
    return this.database.query(
      'SELECT id, version, sealed AS encrypted FROM rookery.push_configs WHERE task_id = $1 AND id > $2 ORDER BY id',
      [taskId, after],
    );
  }

  async delete(taskId: string, id: string, actors: readonly string[]): Promise<void> {
    await this.database.query(
      `WITH changed AS (DELETE FROM rookery.push_configs WHERE task_id = $1 AND id = $2 RETURNING task_id)
       ${audited('webhook.deleted', '$3')}`,
      [taskId, id, actors.join(' ')],
    );
  }

  /** Tenants take turns in the list, and so do the users of each. */
  due(agents: string[], limit: number): Promise<DueWebhook[]> {
    return this.database.query(
      `SELECT "taskId", "configId", tenant, subject FROM (
         SELECT p.task_id AS "taskId", p.id AS "configId", t.tenant, t.subject, p.due_at,
           row_number() OVER (PARTITION BY t.tenant, t.subject ORDER BY p.due_at) AS turn
         FROM rookery.push_configs p JOIN rookery.tasks t ON t.id = p.task_id WHERE p.agent = ANY ($1) AND ${DUE}
       ) due ORDER BY row_number() OVER (PARTITION BY tenant ORDER BY turn, due_at), due_at LIMIT $2`,
      [agents, limit],
    );
  }

  /** Gives those of them that no other replica has claimed meanwhile. */
  async claim(webhooks: DueWebhook[], leaseMs: number): Promise<PushClaim[]> {
    const rows = await this.database.query<Omit<PushClaim, 'task'> & StoredTask>(
      `WITH due AS MATERIALIZED (
         SELECT task_id, id FROM rookery.push_configs p
         WHERE (task_id, id) IN (SELECT * FROM unnest($1::uuid[], $2::text[])) AND ${DUE} FOR UPDATE SKIP LOCKED
       )
       UPDATE rookery.push_configs p SET claim = gen_random_uuid(), due_at = now() + $3 * interval '1 ms'
       FROM due JOIN rookery.tasks t ON t.id = due.task_id
       WHERE p.task_id = due.task_id AND p.id = due.id
       RETURNING p.claim, p.id AS "configId", p.version, p.sealed AS encrypted, p.cursor, p.failures, ${STORED_TASK}`,
      [webhooks.map(({ taskId }) => taskId), webhooks.map(({ configId }) => configId), leaseMs],
    );
    return rows.map(({ claim, configId, version, encrypted, cursor, failures, ...task }) => {
      return { claim, configId, version, encrypted, cursor, failures, task };
    });
  }

  /** Moves the cursor and renews the lease. It gives `false` if the webhook was deleted, replaced or taken over. */
  async advance({ task, configId, claim, encrypted }: PushClaim, cursor: number, leaseMs: number): Promise<boolean> {
    const [row] = await this.database.query<{ unchanged: boolean }>(
      `UPDATE rookery.push_configs SET cursor = $4, failures = 0, due_at = now() + $5 * interval '1 ms'
       WHERE ${CLAIMED} RETURNING sealed = $6 AS unchanged`,
      [task.id, configId, claim, cursor, leaseMs, encrypted],
    );
    return row?.unchanged ?? false;
  }

  /** Ends a claim and passes over the waiting events, noting where they began. Later ones get one try each. */
  async giveUp(
    { task, configId, claim }: PushClaim,
    at: { cursor: number; failures: number },
    problem: string,
  ): Promise<void> {
    await this.database.query(
      `UPDATE rookery.push_configs SET claim = NULL, cursor = $4, failures = $5, due_at = now(),
         given_up_at = now(), given_up_after = coalesce(given_up_after, $6), problem = $7
       WHERE ${CLAIMED}`,
      [task.id, configId, claim, task.seq, at.failures, at.cursor, problem],
    );
  }

  /** Ends a claim. The webhook is due again after `waitMs`. */
  async release(
    { task, configId, claim }: PushClaim,
    at: { cursor: number; failures: number; waitMs?: number },
  ): Promise<void> {
    await this.database.query(
      `UPDATE rookery.push_configs SET claim = NULL, cursor = $4, failures = $5, due_at = now() + $6 * interval '1 ms'
       WHERE ${CLAIMED}`,
      [task.id, configId, claim, at.cursor, at.failures, at.waitMs ?? 0],
    );
  }
}
