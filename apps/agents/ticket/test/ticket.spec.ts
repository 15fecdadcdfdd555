import type { Caller, Output, RunningApp } from 'rookery';
import { eventually, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import ticket from '../src/main.js';
import { BookingRepository } from '../src/store/booking.repository.js';
import type { Ticket } from '../src/ticket.js';

const journey = { from: 'Beijing', to: 'Shanghai', date: '2099-01-05' };

let network: TestNetwork;
let replicas: RunningApp[];

beforeAll(async () => {
  network = await startNetwork({ apps: [ticket], env: { LEASE: '1s' } });
  // So that the replicas, which start together, race to migrate.
  await network.database.query('DROP SCHEMA ticket CASCADE');
  replicas = await Promise.all([network.addReplica(ticket), network.addReplica(ticket)]);
});
afterAll(() => network.close());

async function user(sub: string, scope = 'a2a tickets:book') {
  const token = await network.token({ sub, scope });
  return {
    token,
    book: (input: Output, options = {}) =>
      network.send<Ticket>('ticket', input, { token, skill: 'book_ticket', ...options }),
    cancel: (input: Output) => network.send<Ticket>('ticket', input, { token, skill: 'cancel_booking' }),
    answer: (text: string, taskId?: string) => network.send<Ticket>('ticket', text, { token, taskId }),
    list: async () =>
      (await network.send<{ bookings: Ticket[] }>('ticket', 'list', { token, skill: 'list_bookings' })).data.bookings,
  };
}

describe('the ticket agent', () => {
  it('books, lists and cancels for the owner alone, and sells a freed seat again', async () => {
    const [ann, bob] = await Promise.all([user('ann'), user('bob')]);
    const { data: booked, text } = await ann.book(journey);
    expect(text).toMatch(/Asia\/Shanghai.*simulated/);
    expect(await ann.list()).toEqual([booked]);
    expect(await bob.list()).toEqual([]);
    expect((await bob.cancel({ bookingId: booked.bookingId })).state).toBe('rejected');

    expect((await ann.cancel(`取消订单${booked.bookingId.toLowerCase()}`)).data).toEqual({
      ...booked,
      status: 'canceled',
    });
    expect(await ann.list()).toEqual([]);
    expect((await bob.book(journey)).data).toMatchObject({ train: booked.train, seat: booked.seat });
  });

  it('refuses a field that it cannot honour', async () => {
    const { state, statusText } = await (await user('pair')).book({ ...journey, passengers: 2 });
    expect([state, statusText]).toEqual(['rejected', expect.stringContaining('passengers')]);
  });

  it('needs tickets:book to book or cancel, and not to list', async () => {
    const reader = await user('reader', 'a2a');
    await expect(reader.book(journey)).rejects.toThrow('tickets:book');
    await expect(reader.cancel({ bookingId: 'BK1234' })).rejects.toThrow('tickets:book');
    expect(await reader.list()).toEqual([]);
  });

  it('sells each seat once when replicas are asked for more than there are', async () => {
    await network.database.query(`UPDATE ticket.trains SET seats = 2 WHERE origin = 'Wuhan'`);
    const { book } = await user('crowd');
    const replies = await Promise.all(
      Array.from({ length: 12 }, (_, index) => book({ ...journey, from: 'wuhan' }, { url: replicas[index % 2]!.url })),
    );
    const seats = replies.filter(({ state }) => state === 'completed').map(({ data }) => data.train + data.seat);
    expect([seats.length, new Set(seats).size]).toEqual([8, 8]);
    expect(replies.filter(({ text }) => text.includes('sold out'))).toHaveLength(4);
  });

  it('books once for a message that is sent again', async () => {
    const { book, list } = await user('retrier');
    await Promise.all(replicas.map(({ url }) => book(journey, { url, messageId: 'once' })));
    expect(await list()).toHaveLength(1);
  });

  it('books once for a step that runs twice, as after a crash', async () => {
    const caller: Caller = { tenant: 't', issuer: 'i', subject: 's', scopes: [], actors: [] };
    const stores = replicas.map(({ nest }) => nest.get(BookingRepository));
    const trains = await stores[0]!.trains('Nanjing', 'Chengdu');
    await Promise.all(stores.map((store) => store.book(trains, journey.date, caller, 'one key')));
    expect(await stores[0]!.upcoming(caller, journey.date)).toHaveLength(1);
  });

  it('books once when its process is killed between selling the seat and recording the step', async () => {
    const { database } = network;
    // Holds a booking's COMMIT for as long as the test holds the lock.
    await database.query(`
      CREATE FUNCTION ticket.hold() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN PERFORM pg_advisory_xact_lock_shared(5); RETURN NULL; END';
      CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON ticket.bookings INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION ticket.hold()`);
    const doomed = await network.spawnReplica(ticket);
    const { book, list, token } = await user('unlucky');

    const taskId = await database.dataSource.transaction(async (manager) => {
      await manager.query('SELECT pg_advisory_xact_lock(5)');
      const started = await book(journey, { url: doomed.url, returnImmediately: true });
      await eventually(async () => {
        const held = `SELECT FROM pg_stat_activity
                      WHERE datname = current_database() AND query = 'COMMIT' AND wait_event = 'advisory'`;
        expect(await database.query(held)).toHaveLength(1);
      });
      await doomed.stop('SIGKILL');
      return started.taskId!;
    });

    const { data } = await eventually(async () => {
      const task = await network.getTask('ticket', taskId, { token });
      expect(task.state).toBe('completed');
      return task;
    });
    expect(await list()).toEqual([data]);
  });

  it.each([
    [{ date: '2020-01-05' }, 'in the past'],
    [{ date: '2099-02-30' }, 'not one date'],
    [{ to: '北京市' }, '同一个城市'],
    [{ to: 'Wu\0han' }, 'name of a city'],
    [{ to: 'Atlantis' }, 'no train'],
  ])('refuses %j', async (change, reason) => {
    const { state, text } = await (await user('refused')).book({ ...journey, ...change });
    expect([state, text]).toEqual(['rejected', expect.stringContaining(reason)]);
  });

  it('finds the booking to cancel by its city and its date', async () => {
    const { book, cancel, answer, list } = await user('forgetful');
    for (const change of [{}, { to: 'Nanjing' }, { to: 'Nanjing', date: '2099-01-06' }])
      await book({ ...journey, ...change });
    const { taskId, text } = await cancel('cancel my ticket to Nanjing');
    expect(text).not.toContain('to Shanghai');
    expect((await answer('the one on 2099-01-06', taskId)).state).toBe('input-required');
    expect((await answer('yes', taskId)).data).toMatchObject({ to: 'Nanjing', date: '2099-01-06', status: 'canceled' });
    expect(await list()).toHaveLength(2);
  });

  it('books for a question about the price, and cancels without a number, only after a yes', async () => {
    const { book, cancel, answer, list } = await user('careful');
    const question = 'How much is an evening train from Beijing to Shanghai on 2099-01-05?';
    expect((await answer('yes, but a day later', (await book(question)).taskId)).state).toBe('input-required');
    expect(await list()).toEqual([]);
    await answer('yes', (await book(question)).taskId);
    expect(await list()).toMatchObject([{ departs: '18:00' }]);

    await answer('不要取消', (await cancel('退票')).taskId);
    expect(await list()).toHaveLength(1);
    await answer('是的，取消', (await cancel('退票')).taskId);
    expect(await list()).toEqual([]);
  });
});
