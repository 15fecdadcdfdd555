import { z } from 'zod';
import { principalName } from '#auth';
import { blankless, moment, paging } from '../api/page.js';

export const budgetName = z
  .string()
  .regex(/^\w[\w.-]{0,63}$/, 'expected up to 64 letters, digits, dots and hyphens')
  .meta({ description: "A budget's name, which is unique in its tenant.", example: 'daily' });

const scope = {
  per: z.enum(['run', 'day', 'month']),
  subject: principalName.optional().describe("Covers only this user's calls. Unset, the whole tenant shares it."),
  agent: principalName.optional().describe('Covers only the calls that this agent makes.'),
};

export const newBudgetSchema = z
  .strictObject({
    tokens: z.int().min(0).optional().describe('Input and output together. Give this or `cost`.'),
    cost: z.number().min(0).max(1e15).optional().describe('In the currency of `MODEL_PRICES`.'),
    ...scope,
  })
  .refine(({ tokens, cost }) => (tokens === undefined) !== (cost === undefined), 'give either tokens or cost')
  .meta({ example: { tokens: 1_000_000, per: 'day' } });

export const budgetsQuery = z.strictObject(paging(budgetName));

export const usageQuery = z.strictObject({
  by: z.enum(['model', 'agent', 'subject', 'run', 'task', 'day']).default('model').describe('What to group by.'),
  since: blankless(moment),
  until: blankless(moment),
  subject: blankless(principalName),
  agent: blankless(principalName),
  model: blankless(principalName),
  runId: blankless(z.guid()),
  taskId: blankless(z.guid()),
  tenant: blankless(principalName).describe("For an operator. By default, the caller's."),
  limit: z.coerce.number().int().min(1).max(1000).default(100).describe('The most groups to list.'),
});

export type NewBudget = z.infer<typeof newBudgetSchema>;
export type BudgetsQuery = z.infer<typeof budgetsQuery>;
export type UsageQuery = z.infer<typeof usageQuery>;
