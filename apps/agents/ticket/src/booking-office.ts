import { Injectable } from '@nestjs/common';
import { type TaskContext, TaskRejection } from 'rookery';
import { dayIn, dayOf, timeIn } from '#samples/dates';
import { cityNamed } from '#samples/places';
import type { Journey } from './journey.js';
import { BookingRepository } from './store/booking.repository.js';
import type { Train } from './store/train.entity.js';
import { type Ticket, ticketOf } from './ticket.js';
import { type Offer, WORDING } from './wording.js';

const HOURS = { morning: ['00', '12'], afternoon: ['12', '18'], evening: ['18', '24'], any: ['00', '24'] } as const;

/** The rules of booking. Each refusal rejects the task, in its language. */
@Injectable()
export class BookingOffice {
  constructor(private readonly bookings: BookingRepository) {}

  async offer(task: TaskContext<Journey>): Promise<Offer> {
    const date = dayOf(task.input.date, task);
    const [{ origin, destination, departs, number, price }] = await this.trainsFor(task, date);
    return { from: origin, to: destination, date, departs: departs.slice(0, 5), train: number, price };
  }

  /** With an `offer`, only on its train. */
  async book(task: TaskContext<Journey>, idempotencyKey: string, offer?: Offer): Promise<Ticket> {
    // Before any refusal: a rerun after the train has left must still report the seat that it booked.
    const made = await this.bookings.madeWith(idempotencyKey);
    if (made) return ticketOf(made);

    const date = dayOf(task.input.date, task);
    const trains = (await this.trainsFor(task, date)).filter(({ number }) => !offer || number === offer.train);
    if (trains.length === 0) throw new TaskRejection(WORDING[task.language].departed(date), { code: 'departed' });
    const booking = await this.bookings.book(trains, date, task.caller, idempotencyKey);
    if (!booking) throw new TaskRejection(WORDING[task.language].soldOut(date), { code: 'sold_out' });
    return ticketOf(booking);
  }

  async upcoming({ caller, timeZone }: TaskContext<unknown>): Promise<Ticket[]> {
    return (await this.bookings.upcoming(caller, dayIn(timeZone, new Date()))).map(ticketOf);
  }

  async cancel({ caller, language }: TaskContext<unknown>, id: string): Promise<Ticket> {
    const booking = await this.bookings.cancel(id.toUpperCase(), caller);
    if (!booking) throw new TaskRejection(WORDING[language].noSuchBooking(id), { code: 'no_such_booking' });
    return ticketOf(booking);
  }

  /** By the clock and not by `receivedAt`, since the task may have waited days for an answer. */
  private async trainsFor(
    { input, timeZone, language }: TaskContext<Journey>,
    date: string,
  ): Promise<[Train, ...Train[]]> {
    const words = WORDING[language];
    const from = cityNamed(input.from)?.en ?? input.from;
    const to = cityNamed(input.to)?.en ?? input.to;
    const now = new Date();
    const today = dayIn(timeZone, now);
    if (from === to) throw new TaskRejection(words.sameCity, { code: 'same_city' });
    if (date < today) throw new TaskRejection(words.past(date, today, timeZone), { code: 'past_date' });

    const trains = await this.bookings.trains(from, to);
    if (trains.length === 0)
      throw new TaskRejection(words.notServed(from, to, await this.bookings.cities()), { code: 'not_served' });
    const [earliest, latest] = HOURS[input.time ?? 'any'];
    const [first, ...later] = trains.filter(
      ({ departs }) => departs >= earliest && departs < latest && (date > today || departs > timeIn(timeZone, now)),
    );
    if (!first) throw new TaskRejection(words.departed(date), { code: 'departed' });
    return [first, ...later];
  }
}
