import { z } from 'zod';
import { normalize } from '#numbers';

export const Cancellation = z.object({
  bookingId: z
    .string()
    .trim()
    .regex(/^[\w-]{1,64}$/)
    .optional()
    .describe('Without it, the agent asks which booking'),
});
export type Cancellation = z.infer<typeof Cancellation>;

const HESITATES = /\b(?:don'?t|not|never|keep|if|how|what|should|can i)\b|不|别|保留|如果|怎么|能.*吗|可以.*吗/;

/** The booking that the text surely says to cancel: it names just one, and does not hesitate. */
export function readBookingId(text: string): string | undefined {
  const said = normalize(text.slice(0, 2000));
  const [id, other] = new Set(said.match(/(?<![a-z])bk[\da-z]{4,20}/g));
  return other || HESITATES.test(said) ? undefined : id?.toUpperCase();
}
