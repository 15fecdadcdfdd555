import { expect, it } from 'vitest';
import { SendPacer } from '../src/tasks/send-pacer.js';

const callerOf = (tenant: string, subject: string) => ({ tenant, issuer: 'i', subject, scopes: [], actors: [] });
const [ada, colleague, other] = [callerOf('a', 'ada'), callerOf('a', 'bob'), callerOf('b', 'eve')];

function pacerWith(waitingWrites: number) {
  const commits = { waitingWrites };
  return { commits, pacer: new SendPacer({ commits } as never) };
}

it('holds nothing while few writes wait, and lets no send pass those that are held', async () => {
  const { commits, pacer } = pacerWith(64);
  expect(pacer.isHolding).toBe(false);
  commits.waitingWrites = 500;
  expect(pacer.isHolding).toBe(true);
  const held = pacer.hold(ada);
  commits.waitingWrites = 0;
  expect(pacer.isHolding).toBe(true);
  await held;
  expect(pacer.isHolding).toBe(false);
});

it("lets sends go on although the backlog never shrinks, by turns and in each user's order", async () => {
  const { pacer } = pacerWith(500);
  const order: (number | string)[] = [];
  const ofAda = Array.from({ length: 100 }, (_, n) => n);
  await Promise.all([
    ...ofAda.map((n) => pacer.hold(ada).then(() => order.push(n))),
    ...[colleague, other].map((caller) => pacer.hold(caller).then(() => order.push(caller.subject))),
  ]);
  expect(order).toEqual([0, 'eve', 'bob', ...ofAda.slice(1)]);
});

it('refuses a user who has too many held, and still holds those of others', async () => {
  const { commits, pacer } = pacerWith(500);
  const held: Promise<void>[] = [];
  expect(() => {
    while (held.length < 10_000) held.push(pacer.hold(ada));
  }).toThrow('Too many messages are waiting');
  expect(held.length).toBeGreaterThan(7000);
  held.push(pacer.hold(colleague), pacer.hold(other));
  commits.waitingWrites = 0;
  await Promise.all(held);
  await pacer.hold(ada);
});
