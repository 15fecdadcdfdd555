import { z } from 'zod';
import { chainHead, principalName } from '#auth';
import { blankless, moment, paging, searchText } from '../api/page.js';

const rowId = z.string().regex(/^\d{1,18}$/, "expected a row's id");

const filters = {
  q: blankless(searchText).describe(
    "Whole words of a row's detail, in any case. Rows of tasks, artifacts, routing and calls are not searched.",
  ),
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

export const verifyRequestSchema = z
  .strictObject({
    heads: z.array(chainHead).max(1000).default([]).describe('Heads from the logs, which the chain must still reach.'),
  })
  .prefault({})
  .meta({ example: { heads: [] } });
export type VerifyRequest = z.output<typeof verifyRequestSchema>;
