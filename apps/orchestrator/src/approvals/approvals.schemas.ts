import { z } from 'zod';
import { paging, updateCursor } from '../api/page.js';

export const approvalId = z
  .guid()
  .meta({ description: "An approval's `id`.", example: '01900000-0000-7000-8000-000000000000' });

const cursor = updateCursor.transform(({ updatedAt: createdAt, id }) => ({ createdAt, id }));

export const approvalsQuery = z.strictObject(paging(cursor));

export const decisionSchema = z
  .strictObject({ approve: z.boolean(), comment: z.string().max(2000).optional().describe('The skill gets it.') })
  .meta({ example: { approve: true, comment: 'Within budget' } });

export type ApprovalsQuery = z.output<typeof approvalsQuery>;
export type Decision = z.output<typeof decisionSchema>;
