import type { Language } from 'rookery';
import { z } from 'zod';

/** How many proposals either side will sit through. */
export const MAX_ROUNDS = 5;

export const days = z.number().positive().max(3650);

export const Proposal = z.object({
  task: z.string().trim().min(1).max(500).describe('The work to be done'),
  deadline: days.describe('The days proposed for it'),
});
export type Proposal = z.infer<typeof Proposal>;

export const Terms = Proposal.extend({
  maxDeadline: days.optional().describe('The most days to agree to without asking. The default is any'),
}).refine(({ deadline, maxDeadline = Infinity }) => deadline <= maxDeadline, 'the deadline is beyond maxDeadline');
export type Terms = z.infer<typeof Terms>;

/** The data of the contractor's question. It is answered with `{ deadline }` or `{ accept }`. */
export const Counter = Proposal.extend({ status: z.literal('countered') });
export type Counter = z.infer<typeof Counter>;

export const Outcome = z.object({
  status: z.enum(['agreed', 'refused']),
  task: z.string(),
  deadline: days.optional().describe('The days agreed on'),
  reason: z.enum(['declined', 'too-many-rounds']).optional(),
  rounds: z.array(z.object({ proposed: days, countered: days.optional() })),
});
export type Outcome = z.infer<typeof Outcome>;

export function describeOutcome({ task, deadline, reason, rounds }: Outcome, language: Language): string {
  const least = rounds.findLast(({ countered }) => countered)?.countered;
  if (language === 'zh') {
    const history = rounds.map(
      ({ proposed, countered }, index) =>
        `${index + 1}. 提议 ${proposed} 天：${countered ? `承包方要求 ${countered} 天` : '承包方接受'}`,
    );
    const why = reason === 'declined' ? '这一条件被拒绝' : `${MAX_ROUNDS} 轮协商后仍有分歧`;
    return [
      reason
        ? `未能就“${task}”达成一致：承包方至少需要 ${least} 天，${why}。`
        : `已达成一致：“${task}”，期限 ${deadline} 天。`,
      ...history,
    ].join('\n');
  }
  const history = rounds.map(
    ({ proposed, countered }, index) =>
      `${index + 1}. Proposed ${proposed} days: ${countered ? `countered with ${countered}` : 'accepted'}`,
  );
  const why = reason === 'declined' ? 'which was declined' : `and ${MAX_ROUNDS} rounds did not close the gap`;
  return [
    reason
      ? `No agreement on "${task}": the contractor needs at least ${least} days, ${why}.`
      : `Agreed: "${task}" in ${deadline} days.`,
    ...history,
  ].join('\n');
}
