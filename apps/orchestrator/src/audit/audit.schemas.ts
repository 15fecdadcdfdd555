import { z } from 'zod';
import { chainHead, principalName } from '#auth';
import { blankless, moment, paging } from '../api/page.js';

const rowId = z.string().regex(/^\d{1,18}$/, "expected a row's id");

const filters = {
  taskId: blankless(z.guid()).describe('A task, and every task that it delegated to.'),
  traceId: blankless(
    z
      .string()
      .toLowerCase()
      .regex(/^[\da-f]{32}$/, 'expected 32 hex digits'),
  ),
  action: blankless(principalName).describe('Such as `task.failed`, or `task` for all of that kind.'),
  agent: blankless(principalName),
  subject: blankless(principalName).describe('The user on whose behalf it happened.'),
  tenant: blankless(principalName).describe('For operators. Others see their own tenant.'),
  since: blankless(moment).describe('A date means its start, in UTC.'),
  until: blankless(moment).describe('Exclusive.'),
  sealed: z.stringbool().optional().describe('Only sealed rows. Set it when polling with a cursor, to miss none.'),
};

export const auditQuerySchema = z.strictObject({
  ...filters,
  order: z.enum(['asc', 'desc']).default('asc'),
  ...paging(rowId),
});
export type AuditQuery = z.output<typeof auditQuerySchema>;

export const exportQuerySchema = z.strictObject({ ...filters, format: z.enum(['jsonl', 'csv']).default('jsonl') });
export type ExportQuery = z.output<typeof exportQuerySchema>;

export const auditEntrySchema = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  action: z.string(),
  tenant: z.string(),
  issuer: z.string(),
  subject: z.string(),
  actors: z.array(z.string()).describe('The agents that the request came through, nearest first.'),
  agent: z.string().nullable(),
  taskId: z.string().nullable(),
  traceId: z.string().nullable(),
  detail: z.unknown(),
});
export type AuditEntry = z.output<typeof auditEntrySchema>;

export const verifyRequestSchema = z
  .strictObject({
    heads: z.array(chainHead).max(1000).default([]).describe('Heads from the logs, which the chain must still reach.'),
  })
  .prefault({})
  .meta({ example: { heads: [] } });
export type VerifyRequest = z.output<typeof verifyRequestSchema>;

export const verificationSchema = z.object({
  intact: z.boolean(),
  findings: z.array(
    z.object({ kind: z.string(), row: z.string().optional(), seal: z.int().optional(), message: z.string() }),
  ),
  seals: z.int(),
  rows: z.int(),
  unsealed: z.int().describe('Rows too new to have a seal.'),
  prunedUpTo: z.string().nullable().describe('The last row that retention has deleted.'),
  head: z.string().nullable(),
});
