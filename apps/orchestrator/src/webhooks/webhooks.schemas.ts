import { z } from 'zod';
import { blankless, paging } from '../api/page.js';

/** PostgreSQL's text cannot hold U+0000. */
const text = z.string().refine((value) => !value.includes('\0'), 'must not hold U+0000');
const tenant = text.describe("Only this tenant's. An admin has only their own, and an operator all.");

/** A task's id, and then its webhook's. */
const cursor = text
  .transform((key) => ({ taskId: key.slice(0, 36), id: key.slice(36) }))
  .refine(({ taskId }) => z.regexes.guid.test(taskId), 'not a cursor of this list');

export const undeliveredQuery = z.object({ tenant: blankless(tenant), ...paging(cursor) });
export type UndeliveredQuery = z.infer<typeof undeliveredQuery>;

export const resendSchema = z
  .strictObject({
    taskId: z.guid().optional().describe("Only this task's webhooks."),
    tenant: tenant.optional(),
  })
  .meta({ example: {} });
export type Resend = z.infer<typeof resendSchema>;
