import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Caller } from 'rookery';
import { DataSource, MoreThanOrEqual } from 'typeorm';
import { Booking } from './booking.entity.js';
import { Train } from './train.entity.js';

const MAX_LISTED = 100;

const ownerOf = ({ tenant, issuer, subject }: Caller) => ({ tenant, issuer, subject });

@Injectable()
export class BookingRepository {
  constructor(private readonly dataSource: DataSource) {}

  async cities(): Promise<string[]> {
    const rows: Pick<Train, 'origin'>[] = await this.dataSource.query(
      'SELECT DISTINCT origin FROM ticket.trains ORDER BY 1',
    );
    return rows.map(({ origin }) => origin);
  }

  trains(origin: string, destination: string): Promise<Train[]> {
    return this.dataSource.manager.find(Train, { where: { origin, destination }, order: { departs: 'ASC' } });
  }

  madeWith(idempotencyKey: string): Promise<Booking | null> {
    return this.dataSource.manager.findOneBy(Booking, { idempotencyKey });
  }

  /** Takes the first free seat on the first of the trains that has one. Null if all are full. */
  book(trains: Train[], date: string, caller: Caller, idempotencyKey: string): Promise<Booking | null> {
    return this.dataSource.transaction(async (manager) => {
      // A frozen replica must not hold the locks for long.
      await manager.query(`SET LOCAL idle_in_transaction_session_timeout = '5s'`);
      await manager.query('SELECT FROM ticket.trains WHERE number = ANY($1) ORDER BY number FOR UPDATE', [
        trains.map(({ number }) => number),
      ]);
      // An earlier run of the same step may have committed while this one waited.
      const made = await manager.findOneBy(Booking, { idempotencyKey });
      if (made) return made;

      for (const train of trains) {
        const [free]: { seat: number }[] = await manager.query(
          `SELECT generate_series(1, $3::integer) AS seat
           EXCEPT SELECT seat FROM ticket.bookings WHERE train = $1 AND date = $2 AND NOT canceled
           ORDER BY seat LIMIT 1`,
          [train.number, date, train.seats],
        );
        if (!free) continue;
        const id = `BK${randomBytes(6).toString('hex').toUpperCase()}`;
        const booking = {
          id,
          idempotencyKey,
          ...ownerOf(caller),
          train,
          date,
          ...free,
          price: train.price,
          canceled: false,
        };
        await manager.insert(Booking, booking);
        return booking;
      }
      return null;
    });
  }

  /** The caller's bookings that stand, from `day` on. */
  upcoming(caller: Caller, day: string): Promise<Booking[]> {
    return this.dataSource.manager.find(Booking, {
      where: { ...ownerOf(caller), canceled: false, date: MoreThanOrEqual(day) },
      order: { date: 'ASC', id: 'ASC' },
      take: MAX_LISTED,
    });
  }

  /** Null unless it is the caller's. Cancelling twice is the same as once. */
  async cancel(id: string, caller: Caller): Promise<Booking | null> {
    const where = { id, ...ownerOf(caller) };
    await this.dataSource.manager.update(Booking, where, { canceled: true });
    return this.dataSource.manager.findOneBy(Booking, where);
  }
}
