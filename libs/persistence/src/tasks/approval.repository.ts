import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { OPEN_WAIT } from './wait.repository.js';

export interface ApprovalRow {
  id: string;
  taskId: string;
  agent: string;
  skill: string;
  tenant: string;
  requester: string;
  traceId: string;
  scope: string;
  /** JSON: what the approver is shown. */
  body: string;
  createdAt: Date;
  expiresAt: Date | null;
  /** JSON: the decision. */
  resolution: string | null;
}

/** Who looks for approvals. Null `scopes` stands for all. */
export interface Approver {
  tenant: string;
  subject: string;
  scopes: readonly string[] | null;
}

const APPROVAL = `w.id, t.id AS "taskId", t.agent, t.skill, t.tenant, t.subject AS requester, t.trace_id AS "traceId", w.scope,
  w.body, w.created_at AS "createdAt", nullif(w.due_at, 'infinity') AS "expiresAt", w.resolution`;
const APPROVALS = `rookery.waits w JOIN rookery.tasks t ON t.id = w.task_id WHERE w.kind = 'approval'`;

/** Reads the waits that people decide. `WaitRepository` resolves them. */
@Injectable()
export class ApprovalRepository {
  constructor(private readonly database: Database) {}

  /** The open ones that the approver may decide, oldest first. */
  open(
    { tenant, subject, scopes }: Approver,
    limit: number,
    after?: { createdAt: Date; id: string },
  ): Promise<ApprovalRow[]> {
    return this.database.query(
      `SELECT ${APPROVAL} FROM ${APPROVALS} AND w.tenant = $1 AND t.subject <> $2 AND ($3::text[] IS NULL OR w.scope = ANY ($3))
         AND ${OPEN_WAIT} AND ($5::timestamptz IS NULL OR (w.created_at, w.id) > ($5, $6))
       ORDER BY w.created_at, w.id LIMIT $4`,
      [tenant, subject, scopes, limit, after?.createdAt, after?.id],
    );
  }

  async find(id: string, tenant: string): Promise<ApprovalRow | undefined> {
    const sql = `SELECT ${APPROVAL} FROM ${APPROVALS} AND w.id = $1 AND w.tenant = $2`;
    return (await this.database.query<ApprovalRow>(sql, [id, tenant]))[0];
  }

  /** Takes open approvals that are due to be announced. Each is due again after a pause that grows with its age. */
  claimUnannounced(limit: number, leastPauseMs: number): Promise<ApprovalRow[]> {
    return this.database.query(
      `UPDATE rookery.waits w SET announce_at = now() + $2 * interval '1 ms' + least((now() - w.created_at) / 2, '10 min')
       FROM rookery.tasks t WHERE t.id = w.task_id AND w.id = ANY (ARRAY(
         SELECT w.id FROM ${APPROVALS} AND w.announce_at <= now() AND ${OPEN_WAIT} LIMIT $1 FOR UPDATE OF w SKIP LOCKED
       )) RETURNING ${APPROVAL}`,
      [limit, leastPauseMs],
    );
  }

  async announced(id: string): Promise<void> {
    await this.database.query('UPDATE rookery.waits SET announce_at = NULL WHERE id = $1', [id]);
  }
}
