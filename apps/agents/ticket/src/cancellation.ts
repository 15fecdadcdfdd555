import type { Language, TaskContext } from 'rookery';
import { z } from 'zod';
import { readDay } from '#dates';
import { refuseIfLong } from '#dialogue';
import { normalize } from '#numbers';
import { findPlaces } from '#places';
import type { Ticket } from './ticket.js';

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
export function readBookingId(text: string, language: Language): string | undefined {
  refuseIfLong(text, language);
  const said = normalize(text);
  const [id, other] = new Set(said.match(/(?<![a-z])bk[\da-z]{4,20}/g));
  return other || HESITATES.test(said) ? undefined : id?.toUpperCase();
}

/** The bookings that fit the cities and the day in "my ticket to Wuhan on Friday". */
export function bookingsDescribed(
  text: string,
  bookings: Ticket[],
  { receivedAt: now, timeZone, language }: TaskContext<unknown>,
): Ticket[] {
  const day = readDay(text, { now, timeZone, language });
  const cities = findPlaces(text).filter(({ listed }) => listed);
  return bookings.filter(
    (booking) =>
      (typeof day !== 'string' || booking.date === day) &&
      cities.every(({ name, role }) => (role ? booking[role] === name : [booking.from, booking.to].includes(name))),
  );
}
