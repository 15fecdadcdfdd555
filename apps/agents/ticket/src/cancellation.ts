import type { Language, TaskContext } from 'rookery';
import { z } from 'zod';
import { readDay } from '#samples/dates';
import { refuseIfLong } from '#samples/dialogue';
import { normalize } from '#samples/numbers';
import { findPlaces } from '#samples/places';
import { isPlainCancellation } from './plain-order.js';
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

const BOOKING_ID = /(?<![a-z])bk[\da-z]{4,20}/g;

export function bookingIdsIn(text: string): string[] {
  return [...new Set(normalize(text).match(BOOKING_ID))].map((id) => id.toUpperCase());
}

/** The booking that the text plainly orders to cancel: it names just one, and says nothing else. */
export function readBookingId(text: string, reading: { language: Language; answering: boolean }): string | undefined {
  refuseIfLong(text, reading.language);
  const [id, other] = bookingIdsIn(text);
  return !other && isPlainCancellation(normalize(text).replace(BOOKING_ID, ' '), reading) ? id : undefined;
}

/** The bookings that have a number in the text, or else fit the cities and the day in "my ticket to Wuhan on Friday". */
export function bookingsDescribed(
  text: string,
  bookings: Ticket[],
  { receivedAt: now, timeZone, language }: TaskContext<unknown>,
): Ticket[] {
  const ids = bookingIdsIn(text);
  if (ids.length > 0) return bookings.filter(({ bookingId }) => ids.includes(bookingId));
  const day = readDay(text, { now, timeZone, language });
  const cities = findPlaces(text).filter(({ listed }) => listed);
  return bookings.filter(
    (booking) =>
      (typeof day !== 'string' || booking.date === day) &&
      cities.every(({ name, role }) => (role ? booking[role] === name : [booking.from, booking.to].includes(name))),
  );
}
