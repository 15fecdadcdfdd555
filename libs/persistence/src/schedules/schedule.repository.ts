import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { ENDED } from '../commit/task-row.js';
import { Database } from '../database/database.js';

export interface ScheduleRow {
  id: string;
  tenant: string;
  name: string;
  issuer: string;
  subject: string;
  scopes: readonly string[];
  /** JSON. */
  definition: string;
  /** Null while it is paused. */
  nextAt: Date | null;
  updatedAt: Date;
}

export interface DueSchedule extends ScheduleRow {
  nextAt: Date;
  now: Date;
  /** Its last run, if that has not ended. */
  unfinishedRun: string | null;
}

export interface FiringRow {
  outcome: 'started' | 'overlapped' | 'missed' | 'refused';
  taskId?: string | null;
  reason?: string | null;
}

const KEPT_FIRINGS = 100;
const SCHEDULE = `s.id, s.tenant, s.name, s.issuer, s.subject, s.scopes, s.definition, s.next_at AS "nextAt", s.updated_at AS "updatedAt"`;

@Injectable()
export class ScheduleRepository {
  constructor(private readonly database: Database) {}

  /** With `subject`, only that user's. */
  list(
    tenant: string,
    { subject, after = '' }: { subject?: string; after?: string },
    limit: number,
  ): Promise<ScheduleRow[]> {
    return this.database.query(
      `SELECT ${SCHEDULE} FROM rookery.schedules s
       WHERE tenant = $1 AND subject = coalesce($2, subject) AND name > $3 ORDER BY name LIMIT $4`,
      [tenant, subject, after, limit],
    );
  }

  /** In a transaction, no other changes the tenant's schedules until it ends. */
  async find(tenant: string, name: string, transaction?: EntityManager): Promise<ScheduleRow | undefined> {
    await transaction?.query(`SELECT pg_advisory_xact_lock(hashtext('rookery.schedules'), hashtext($1))`, [tenant]);
    const sql = `SELECT ${SCHEDULE} FROM rookery.schedules s WHERE tenant = $1 AND name = $2 ${transaction ? 'FOR UPDATE' : ''}`;
    return (await (transaction ?? this.database.dataSource).query<ScheduleRow[]>(sql, [tenant, name]))[0];
  }

  async countOf(tenant: string, subject: string, transaction: EntityManager): Promise<number> {
    const sql = 'SELECT count(*)::integer FROM rookery.schedules WHERE tenant = $1 AND subject = $2';
    return (await transaction.query<[{ count: number }]>(sql, [tenant, subject]))[0].count;
  }

  async save(row: Omit<ScheduleRow, 'id'>, transaction: EntityManager): Promise<void> {
    await transaction.query(
      `INSERT INTO rookery.schedules (tenant, name, issuer, subject, scopes, definition, next_at, claim_at, updated_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $7, $8)
       ON CONFLICT (tenant, name) DO UPDATE SET
         issuer = $3, subject = $4, scopes = $5, definition = $6, next_at = $7, updated_at = $8,
         -- A replica that is starting this very time keeps its claim.
         claim_at = CASE WHEN schedules.next_at = $7 THEN schedules.claim_at ELSE $7 END`,
      [row.tenant, row.name, row.issuer, row.subject, row.scopes, row.definition, row.nextAt, row.updatedAt],
    );
  }

  async delete(id: string, transaction: EntityManager): Promise<void> {
    await transaction.query('DELETE FROM rookery.schedules WHERE id = $1', [id]);
  }

  /** Gives how many there were. */
  async deleteOf({ tenant, issuer, subject }: Pick<ScheduleRow, 'tenant' | 'issuer' | 'subject'>): Promise<number> {
    const sql = 'DELETE FROM rookery.schedules WHERE tenant = $1 AND subject = $2 AND issuer = $3 RETURNING id';
    return (await this.database.query(sql, [tenant, subject, issuer])).length;
  }

  history(id: string): Promise<(FiringRow & { scheduledAt: Date; state: string | null })[]> {
    return this.database.query(
      `SELECT scheduled_at AS "scheduledAt", outcome, task_id AS "taskId", reason,
         (SELECT state FROM rookery.tasks WHERE id = task_id) AS state
       FROM rookery.schedule_firings WHERE schedule_id = $1 ORDER BY scheduled_at DESC`,
      [id],
    );
  }

  /** Takes the schedules that are due, for `leaseMs` or until they are advanced. */
  claim(limit: number, leaseMs: number): Promise<DueSchedule[]> {
    return this.database.query(
      `UPDATE rookery.schedules s SET claim_at = now() + $2 * interval '1 ms' WHERE id = ANY (ARRAY(
         SELECT id FROM rookery.schedules WHERE claim_at <= now() ORDER BY claim_at LIMIT $1 FOR UPDATE SKIP LOCKED
       ))
       RETURNING ${SCHEDULE}, now(),
         (SELECT id FROM rookery.tasks WHERE id = s.last_run AND state NOT IN ${ENDED}) AS "unfinishedRun"`,
      [limit, leaseMs],
    );
  }

  /** Records what became of the claimed time, and moves on to `nextAt` unless the schedule was changed meanwhile. */
  async advance({ id, nextAt: claimed }: DueSchedule, firing: FiringRow, nextAt: Date | null): Promise<void> {
    await this.database.query(
      `WITH moved AS (
         UPDATE rookery.schedules SET last_run = coalesce($5, last_run),
           next_at = CASE WHEN next_at = $2 THEN $3 ELSE next_at END, claim_at = CASE WHEN next_at = $2 THEN $3 ELSE claim_at END
         WHERE id = $1 RETURNING id
       ),
       pruned AS (
         DELETE FROM rookery.schedule_firings WHERE schedule_id = $1 AND scheduled_at <= (
           SELECT scheduled_at FROM rookery.schedule_firings WHERE schedule_id = $1
           ORDER BY scheduled_at DESC OFFSET ${KEPT_FIRINGS - 1} LIMIT 1
         )
       )
       INSERT INTO rookery.schedule_firings SELECT id, $2, $4, $5, $6 FROM moved ON CONFLICT DO NOTHING`,
      [id, claimed, nextAt, firing.outcome, firing.taskId, firing.reason],
    );
  }

  /** Has the claimed time taken up again after a pause. */
  async postpone({ id, nextAt }: DueSchedule, pauseMs: number): Promise<void> {
    const sql = `UPDATE rookery.schedules SET claim_at = now() + $3 * interval '1 ms' WHERE id = $1 AND next_at = $2`;
    await this.database.query(sql, [id, nextAt, pauseMs]);
  }
}
