import { eraseWithUser } from 'rookery';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateTicketTables1798848100000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE ticket.trains (
        number      text PRIMARY KEY,
        origin      text NOT NULL,
        destination text NOT NULL,
        departs     time NOT NULL,
        price       integer NOT NULL,
        seats       integer NOT NULL
      );
      CREATE TABLE ticket.bookings (
        id              text PRIMARY KEY,
        idempotency_key text NOT NULL UNIQUE,
        tenant          text NOT NULL,
        issuer          text NOT NULL,
        subject         text NOT NULL,
        train           text NOT NULL REFERENCES ticket.trains,
        date            date NOT NULL,
        seat            integer NOT NULL,
        price           integer NOT NULL,
        canceled        boolean NOT NULL DEFAULT false
      );
      CREATE UNIQUE INDEX no_seat_sold_twice ON ticket.bookings (train, date, seat) WHERE NOT canceled;
      CREATE INDEX bookings_by_owner ON ticket.bookings (tenant, issuer, subject, date);
    `);
    await eraseWithUser(runner, 'ticket.bookings');
    // The sample timetable: four trains a day between each two cities, priced by distance.
    await runner.query(`
      WITH cities (name, place) AS (VALUES
        ('Beijing', point(116.4, 39.9)), ('Shanghai', point(121.5, 31.2)), ('Guangzhou', point(113.3, 23.1)),
        ('Shenzhen', point(114.1, 22.5)), ('Chengdu', point(104.1, 30.7)), ('Hangzhou', point(120.2, 30.3)),
        ('Nanjing', point(118.8, 32.1)), ('Wuhan', point(114.3, 30.6)), ('Xi''an', point(108.9, 34.3)),
        ('Chongqing', point(106.6, 29.6)), ('Tianjin', point(117.2, 39.1)), ('Harbin', point(126.5, 45.8))
      )
      INSERT INTO ticket.trains
      SELECT 'G' || 100 + row_number() OVER (ORDER BY a.name, b.name, departs),
             a.name, b.name, departs, round(55 * (a.place <-> b.place)), 400
      FROM cities a, cities b, unnest('{08:00,13:00,18:00,21:30}'::time[]) departs
      WHERE a.name <> b.name
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE ticket.bookings, ticket.trains');
  }
}
