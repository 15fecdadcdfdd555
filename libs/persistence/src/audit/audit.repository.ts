import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../database/database.js';
import { AuditLogEntity } from './audit-log.entity.js';

export interface AuditFilter {
  tenant?: string;
  subject?: string;
  agent?: string;
  /** An action, or the noun of several: `task` matches `task.accepted`. */
  action?: string;
  /** Words that the detail has. */
  q?: string;
  taskIds?: string[];
  traceId?: string;
  since?: Date;
  until?: Date;
  /** Only sealed rows. Rows commit out of the order of their ids, but none ever appears among the sealed. */
  sealed?: boolean;
  order?: 'asc' | 'desc';
  /** The id of the last row seen. */
  cursor?: string;
  lastId?: string;
}

@Injectable()
export class AuditRepository {
  constructor(private readonly database: Database) {}

  async insert(row: Partial<AuditLogEntity>, transaction?: EntityManager): Promise<void> {
    // Sealing waits for every open writer, so a frozen replica must not stay one.
    await transaction?.query(`SET LOCAL idle_in_transaction_session_timeout = '5s'`);
    await (transaction ?? this.database.dataSource.manager).insert(AuditLogEntity, row);
  }

  list(filter: AuditFilter, limit: number): Promise<AuditLogEntity[]> {
    const { tenant, subject, agent, action, taskIds, traceId, since, until, sealed, order, cursor, lastId } = filter;
    const conditions: [applies: unknown, sql: string][] = [
      [tenant, 'a.tenant = :tenant'],
      [subject, 'a.subject = :subject'],
      [agent, 'a.agent = :agent'],
      [action, `(a.action = :action OR starts_with(a.action, :action || '.'))`],
      [taskIds, 'a.task_id = ANY (:taskIds)'],
      [traceId, `a.id = ANY (ARRAY(${IDS_OF_TRACE}))`],
      [filter.q, `a.id = ANY (ARRAY(${IDS_WITH_WORDS}))`],
      [since, 'a.at >= :since'],
      [until, 'a.at < :until'],
      [sealed, 'a.id <= (SELECT last_id FROM rookery.audit_seals ORDER BY seq DESC LIMIT 1)'],
      [cursor, order === 'desc' ? 'a.id < :cursor' : 'a.id > :cursor'],
      [lastId, 'a.id <= :lastId'],
    ];
    const query = this.database.dataSource.manager.createQueryBuilder(AuditLogEntity, 'a');
    for (const [applies, sql] of conditions) if (applies) query.andWhere(sql);
    return query
      .setParameters(filter)
      .orderBy('a.id', order === 'desc' ? 'DESC' : 'ASC')
      .limit(limit)
      .getMany();
  }

  /** A task and all that it delegated to, read from the log itself, which outlasts the tasks. */
  async treeOf(taskId: string, tenant?: string): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(
      `WITH RECURSIVE tree(id) AS (
         SELECT $1::uuid
         UNION
         SELECT substring(a.detail FROM '"childTaskId":"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"')::uuid
         FROM tree JOIN rookery.audit_logs a ON a.task_id = tree.id AND starts_with(a.action, 'call.')
         WHERE a.tenant = coalesce($2, a.tenant)
       )
       SELECT id FROM tree WHERE id IS NOT NULL`,
      [taskId, tenant],
    );
    return rows.map(({ id }) => id);
  }
}

/** Both halves use `audit_logs_by_trace`. */
const IDS_OF_TRACE = `
  SELECT id FROM rookery.audit_logs WHERE trace_id = :traceId AND task_id IS NULL
  UNION ALL
  SELECT r.id FROM rookery.audit_logs first JOIN rookery.audit_logs r USING (task_id)
  WHERE first.trace_id = :traceId AND first.action = 'task.accepted'`;

/** It repeats the expression and the condition of `audit_logs_by_word`. */
const IDS_WITH_WORDS = `
  SELECT id FROM rookery.audit_logs
  WHERE to_tsvector('simple', rookery.audit_words(detail)) @@ plainto_tsquery('simple', rookery.audit_words(:q))
    AND split_part(action, '.', 1) NOT IN ('task', 'artifact', 'routing', 'call')`;
