import { z } from 'zod';
import type { Booking } from './store/booking.entity.js';

export const Ticket = z.object({
  bookingId: z.string(),
  from: z.string(),
  to: z.string(),
  date: z.iso.date(),
  departs: z.string().describe('HH:MM'),
  train: z.string(),
  seat: z.string().describe('Car, row and letter, such as 01-12A'),
  price: z.number().describe('In yuan'),
  status: z.enum(['booked', 'canceled']),
  simulated: z.literal(true),
});
export type Ticket = z.infer<typeof Ticket>;

const LETTERS = 'ABCDF';
const ROWS_PER_CAR = 16;

export function ticketOf({ id, train, date, seat, price, canceled }: Booking): Ticket {
  const row = Math.floor((seat - 1) / LETTERS.length);
  const [car, rowInCar] = [Math.floor(row / ROWS_PER_CAR), row % ROWS_PER_CAR].map((index) =>
    String(index + 1).padStart(2, '0'),
  );
  return {
    bookingId: id,
    from: train.origin,
    to: train.destination,
    date,
    departs: train.departs.slice(0, 5),
    train: train.number,
    seat: `${car}-${rowInCar}${LETTERS.charAt((seat - 1) % LETTERS.length)}`,
    price,
    status: canceled ? 'canceled' : 'booked',
    simulated: true,
  };
}
