import { z } from 'zod';

const count = z.number().int();

export const tokensSchema = z.object({
  inputTokens: count,
  outputTokens: count,
  cost: z.number().optional().describe('By `MODEL_PRICES`, for the calls that had a price.'),
});

const totalSchema = tokensSchema.extend({ calls: count, unpricedCalls: count });

export const usageSchema = totalSchema.extend({
  items: z.array(totalSchema.extend({ key: z.string() })).describe('The largest groups, or the latest days.'),
});

export const budgetSchema = z.object({
  name: z.string(),
  tokens: z.number().optional(),
  cost: z.number().optional(),
  per: z.enum(['run', 'day', 'month']),
  subject: z.string().optional(),
  agent: z.string().optional(),
  spent: z.number().optional().describe('In the current day or month, by UTC.'),
});

export type UsageReport = z.infer<typeof usageSchema>;
export type Budget = z.infer<typeof budgetSchema>;
