import { z } from 'zod';

export const approvalSchema = z
  .object({
    id: z.string(),
    text: z.string(),
    data: z.unknown().optional(),
    requester: z.string().describe("The subject of the task's owner."),
    agent: z.string(),
    skill: z.string(),
    scope: z.string().describe('What an approver needs.'),
    createdAt: z.iso.datetime(),
    expiresAt: z.iso.datetime().optional(),
  })
  .meta({ id: 'Approval' });

export const decidedApprovalSchema = approvalSchema.extend({ outcome: z.enum(['approved', 'denied']) });

export type Approval = z.output<typeof approvalSchema>;
export type DecidedApproval = z.output<typeof decidedApprovalSchema>;
