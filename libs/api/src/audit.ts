import { z } from 'zod';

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
export type Verification = z.output<typeof verificationSchema>;
