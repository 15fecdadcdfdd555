import { Injectable } from '@nestjs/common';
import type { EntityManager, QueryRunner } from 'typeorm';
import { ENDED, type TaskRow } from '../commit/task-row.js';
import { Database } from '../database/database.js';
import { WorkflowEntity } from '../workflows/workflow.entity.js';

export type ErasedUser = Pick<TaskRow, 'tenant' | 'issuer' | 'subject'>;

const OF_USER = 'tenant = $1 AND issuer = $2 AND subject = $3';
const FINISHED = `state IN ${ENDED}`;
const ANY_UNDOING = `EXISTS (SELECT FROM rookery.tasks WHERE ${OF_USER} AND ${FINISHED} AND undo = 'pending')`;

const ERASABLE = 'Rookery deletes the rows of a user who is erased.';

/**
 * For an agent's migration: erasing a user then also deletes their rows of this table, which needs the columns
 * `tenant`, `issuer` and `subject`. The mark is the table's comment, so it works while the agent is down.
 */
export async function eraseWithUser(runner: QueryRunner, table: string): Promise<void> {
  // A missing column should fail now, and not at the first erasure.
  await runner.query(`SELECT tenant, issuer, subject FROM ${table} LIMIT 0`);
  await runner.query(`COMMENT ON TABLE ${table} IS '${ERASABLE}'`);
}

/** Erasure is rare, so it scans the tasks rather than make every commit keep another index. */
@Injectable()
export class ErasureRepository {
  constructor(private readonly database: Database) {}

  /** An agent's rows outlast the tasks that made them, so they are searched too. */
  async issuersOf(tenant: string, subject: string): Promise<string[]> {
    const tables = [
      'rookery.tasks',
      'rookery.files',
      'rookery.model_usage',
      'rookery.schedules',
      ...(await this.agentTables()),
    ];
    const rows = tables.map((table) => `SELECT issuer FROM ${table} WHERE tenant = $1 AND subject = $2`);
    const sql = `SELECT DISTINCT issuer FROM (${rows.join(' UNION ALL ')}) theirs ORDER BY issuer`;
    return (await this.database.query<{ issuer: string }>(sql, [tenant, subject])).map(({ issuer }) => issuer);
  }

  /** While a task is being undone, delegated tasks are left out: its undos may be among them. */
  unfinished({ tenant, issuer, subject }: ErasedUser): Promise<{ id: string; agent: string }[]> {
    const sql = `SELECT id, agent FROM rookery.tasks
      WHERE ${OF_USER} AND NOT ${FINISHED} AND (actor = '' OR NOT ${ANY_UNDOING}) ORDER BY id`;
    return this.database.query(sql, [tenant, issuer, subject]);
  }

  async count({ tenant, issuer, subject }: ErasedUser): Promise<number> {
    const sql = `SELECT count(*)::integer FROM rookery.tasks WHERE ${OF_USER}`;
    return (await this.database.query<{ count: number }>(sql, [tenant, issuer, subject]))[0]?.count ?? 0;
  }

  /**
   * Deletes the next tasks after the id `after`, with their logs and webhooks, and gives their ids in order. None goes
   * while one is being undone: an undo may carry on a child, or write rows that the user's tombstone would refuse.
   */
  async deleteFinished(user: ErasedUser, after: string | undefined, limit: number, transaction: EntityManager) {
    const rows = await transaction.query<{ id: string }[]>(
      `WITH theirs AS (
         SELECT ARRAY(
           SELECT id FROM rookery.tasks
           WHERE ${OF_USER} AND ${FINISHED} AND lease_until IS NULL AND NOT ${ANY_UNDOING} AND ($4::uuid IS NULL OR id > $4)
           ORDER BY id LIMIT $5 FOR UPDATE
         ) AS ids
       ),
       events AS (DELETE FROM rookery.task_events USING theirs WHERE task_id = ANY (ids)),
       artifacts AS (DELETE FROM rookery.artifacts USING theirs WHERE task_id = ANY (ids)),
       tasks AS (DELETE FROM rookery.tasks USING theirs WHERE id = ANY (ids) RETURNING id)
       SELECT id FROM tasks ORDER BY id`,
      [user.tenant, user.issuer, user.subject, after, limit],
    );
    return rows.map(({ id }) => id);
  }

  /** One statement for all tables, so that foreign keys between them do not dictate an order. Gives the rows' count. */
  async deleteAgentRows({ tenant, issuer, subject }: ErasedUser, transaction: EntityManager): Promise<number> {
    const tables = await this.agentTables(transaction);
    if (tables.length === 0) return 0;
    const deletes = tables.map((table, n) => `t${n} AS (DELETE FROM ${table} WHERE ${OF_USER} RETURNING 1)`);
    const counts = tables.map((_, n) => `(SELECT count(*) FROM t${n})`);
    const sql = `WITH ${deletes.join(', ')} SELECT (${counts.join(' + ')})::integer AS count`;
    const [{ count }] = await transaction.query<[{ count: number }]>(sql, [tenant, issuer, subject]);
    return count;
  }

  /** The workflows are the tenant's, and stay. Gives the count of versions that named the user. */
  async forgetAuthor(tenant: string, subject: string, transaction: EntityManager): Promise<number> {
    return (await transaction.update(WorkflowEntity, { tenant, savedBy: subject }, { savedBy: '' })).affected ?? 0;
  }

  /** The tables that `eraseWithUser` marked. */
  async agentTables(transaction = this.database.dataSource.manager): Promise<string[]> {
    const rows = await transaction.query<{ name: string }[]>(
      `SELECT objoid::regclass::text AS name FROM pg_description
       WHERE classoid = 'pg_class'::regclass AND objsubid = 0 AND description = $1`,
      [ERASABLE],
    );
    return rows.map(({ name }) => name);
  }
}
