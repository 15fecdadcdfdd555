import { z } from 'zod';

export const undeliveredWebhookSchema = z.object({
  taskId: z.string(),
  id: z.string().describe("The webhook's id within its task."),
  agent: z.string(),
  tenant: z.string(),
  owner: z.string(),
  afterEvent: z.int().describe('The events after this `Rookery-Event-Id` are the ones to send again.'),
  problem: z.string().describe('Why the last try failed.'),
  givenUpAt: z.iso.datetime(),
});
export type UndeliveredWebhook = z.infer<typeof undeliveredWebhookSchema>;

export const resentSchema = z.object({
  webhooks: z.int().describe('How many webhooks will be sent their events again.'),
});
export type Resent = z.infer<typeof resentSchema>;
