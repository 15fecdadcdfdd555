import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../database/database.js';

export interface ErasedUser {
  tenant: string;
  issuer: string;
  subject: string;
}

const OF_USER = 'tenant = $1 AND issuer = $2 AND subject = $3';
const FINISHED = `state IN ('completed', 'failed', 'canceled', 'rejected')`;

/** Erasure is rare, so it scans the tasks rather than make every commit keep another index. */
@Injectable()
export class ErasureRepository {
  constructor(private readonly database: Database) {}

  async issuersOf(tenant: string, subject: string): Promise<string[]> {
    const sql = 'SELECT DISTINCT issuer FROM rookery.tasks WHERE tenant = $1 AND subject = $2 ORDER BY issuer';
    return (await this.database.query<{ issuer: string }>(sql, [tenant, subject])).map(({ issuer }) => issuer);
  }

  unfinished({ tenant, issuer, subject }: ErasedUser): Promise<{ id: string; agent: string }[]> {
    const sql = `SELECT id, agent FROM rookery.tasks WHERE ${OF_USER} AND NOT ${FINISHED} ORDER BY id`;
    return this.database.query(sql, [tenant, issuer, subject]);
  }

  async count({ tenant, issuer, subject }: ErasedUser): Promise<number> {
    const sql = `SELECT count(*)::integer FROM rookery.tasks WHERE ${OF_USER}`;
    return (await this.database.query<{ count: number }>(sql, [tenant, issuer, subject]))[0]?.count ?? 0;
  }

  /** Deletes the next tasks after the id `after`, with their logs and webhooks, and gives their ids in order. */
  async deleteFinished(user: ErasedUser, after: string | undefined, limit: number, transaction: EntityManager) {
    const rows = await transaction.query<{ id: string }[]>(
      `WITH theirs AS (
         SELECT ARRAY(
           SELECT id FROM rookery.tasks
           WHERE ${OF_USER} AND ${FINISHED} AND lease_until IS NULL AND ($4::uuid IS NULL OR id > $4)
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
}
