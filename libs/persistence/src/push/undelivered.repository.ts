import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import type { UndeliveredWebhook } from '#api';
import { Database } from '../database/database.js';

type Undelivered = Omit<UndeliveredWebhook, 'givenUpAt'> & { givenUpAt: Date };

const UNDELIVERED = `
  p.task_id AS "taskId", p.id, p.agent, t.tenant, t.subject AS owner,
  p.given_up_after AS "afterEvent", p.problem, p.given_up_at AS "givenUpAt"`;

/** The webhooks whose events were given up. Without a tenant, those of all. */
@Injectable()
export class UndeliveredRepository {
  constructor(private readonly database: Database) {}

  /** Newest task first. */
  list(tenant: string | undefined, limit: number, before?: { taskId: string; id: string }): Promise<Undelivered[]> {
    return this.database.query(
      `SELECT ${UNDELIVERED} FROM rookery.push_configs p JOIN rookery.tasks t ON t.id = p.task_id
       WHERE p.given_up_at IS NOT NULL AND t.tenant = coalesce($1, t.tenant)
         AND ($3::uuid IS NULL OR (p.task_id, p.id) < ($3, $4))
       ORDER BY p.task_id DESC, p.id DESC LIMIT $2`,
      [tenant, limit, before?.taskId, before?.id],
    );
  }

  /** Moves their cursors back, which also ends any delivery under way. Gives each tenant's count. */
  resend(
    tenant: string | undefined,
    taskId: string | undefined,
    manager: EntityManager,
  ): Promise<{ tenant: string; count: number }[]> {
    return manager.query(
      `WITH resent AS (
         UPDATE rookery.push_configs p SET cursor = given_up_after, failures = 0, claim = NULL, due_at = now(),
           given_up_at = NULL, given_up_after = NULL, problem = NULL
         FROM rookery.tasks t
         WHERE t.id = p.task_id AND p.given_up_at IS NOT NULL
           AND t.tenant = coalesce($1, t.tenant) AND t.id = coalesce($2, t.id)
         RETURNING t.tenant
       ) SELECT tenant, count(*)::integer FROM resent GROUP BY tenant`,
      [tenant, taskId],
    );
  }
}
