import { hash } from 'node:crypto';
import { ConflictException, ForbiddenException, Injectable, NotFoundException } from '@nestjs/common';
import type { ApprovalDecision } from '#agent';
import type { Approval, DecidedApproval, Page } from '#api';
import { AuditLog } from '#audit';
import { type Caller, Forbidden, hasScope } from '#auth';
import { ApprovalRepository, type ApprovalRow, Database, WaitRepository } from '#persistence';
import { pageOf } from '../api/page.js';
import type { ApprovalsQuery, Decision } from './approvals.schemas.js';

@Injectable()
export class ApprovalsService {
  constructor(
    private readonly approvals: ApprovalRepository,
    private readonly waits: WaitRepository,
    private readonly audit: AuditLog,
    private readonly database: Database,
  ) {}

  async list(caller: Caller, { cursor, limit }: ApprovalsQuery): Promise<Page<Approval>> {
    assertInPerson(caller);
    const approver = { ...caller, scopes: hasScope(caller, '*') ? null : caller.scopes };
    const rows = await this.approvals.open(approver, limit + 1, cursor);
    return pageOf(rows.map(describe), limit, ({ createdAt, id }) => `${Date.parse(createdAt)}_${id}`);
  }

  async decide(caller: Caller, id: string, { approve, comment }: Decision): Promise<DecidedApproval> {
    const row = await this.decidable(caller, id);
    const outcome = approve ? 'approved' : 'denied';
    const decision: ApprovalDecision = { outcome, by: { issuer: caller.issuer, subject: caller.subject }, comment };
    const won = await this.database.dataSource.transaction(async (transaction) => {
      if (!(await this.waits.resolve(id, JSON.stringify(decision), transaction))) return false;
      const { agent, taskId, traceId, scope, requester } = row;
      const detail = { id, scope, requester, sha256: hash('sha256', row.body) };
      await this.audit.record({ action: `approval.${outcome}`, caller, agent, taskId, traceId, detail }, transaction);
      return true;
    });
    if (!won) assertRepeats(await this.decidable(caller, id), decision);
    return { ...describe(row), outcome };
  }

  private async decidable(caller: Caller, id: string): Promise<ApprovalRow> {
    assertInPerson(caller);
    const row = await this.approvals.find(id, caller.tenant);
    if (!row) throw new NotFoundException('There is no such approval');
    // The subject alone is compared, so that a token from another issuer does not make the owner someone else.
    const isOwn = row.requester === caller.subject;
    if (!isOwn && hasScope(caller, row.scope)) return row;
    const refusal = isOwn
      ? new ForbiddenException('Someone other than its requester must decide it')
      : new Forbidden(`Missing scope: ${row.scope}`, [row.scope]);
    this.audit.refused({ caller, agent: row.agent, taskId: row.taskId, reason: refusal.message });
    throw refusal;
  }
}

function assertInPerson({ actors }: Caller): void {
  if (actors.length > 0) throw new ForbiddenException('An agent cannot decide an approval on behalf of a user');
}

/** An approver who lost the reply may send the same decision again. */
function assertRepeats({ resolution }: ApprovalRow, { outcome, by }: ApprovalDecision): void {
  if (resolution === null) throw new ConflictException('The approval has expired, or its task has ended');
  const first = JSON.parse(resolution) as ApprovalDecision;
  if (first.outcome !== outcome || first.by?.subject !== by?.subject) {
    throw new ConflictException(`It was already ${first.outcome} by ${first.by?.subject}`);
  }
}

function describe({ id, body, requester, agent, skill, scope, createdAt, expiresAt }: ApprovalRow): Approval {
  const { text, data } = JSON.parse(body) as Pick<Approval, 'text' | 'data'>;
  return {
    id,
    text,
    data,
    requester,
    agent,
    skill,
    scope,
    createdAt: createdAt.toISOString(),
    expiresAt: expiresAt?.toISOString(),
  };
}
