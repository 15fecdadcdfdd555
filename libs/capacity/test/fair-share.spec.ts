import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FairQueue, FairShare, type Party, type Reservation, TASK_OVERDRAFT } from '../src/index.js';

const user = (tenant: string, subject = 'ada'): Party => ({ tenant, subject });

function fill(share: FairShare, party: Party): Reservation[] {
  const held = [];
  for (let next; (next = share.tryReserve(party));) held.push(next);
  return held;
}

describe('a fair share', () => {
  it.each([1, 4, 64, 200, 20_000])('gives a lone user nine tenths of %i', (capacity) => {
    expect(fill(new FairShare(capacity), user('a')).length).toBeGreaterThanOrEqual(capacity * 0.9);
  });

  it('says that an amount fits alone exactly when a lone user gets it', () => {
    fc.assert(
      fc.property(fc.nat(1000), fc.nat(1000), (held, amount) => {
        const share = new FairShare(1000);
        expect(share.tryReserve(user('a'), held)!.tryGrow(amount)).toBe(share.fitsAlone(held, amount));
      }),
      { seed: 1, examples: [[950, 1]] },
    );
  });

  it('never gets back more than a reservation took', () => {
    const share = new FairShare(1000);
    share.tryReserve(user('a'), 100);
    share.tryReserve(user('b'), 10)!.shrinkTo(-50);
    expect(share.used).toBe(100);
  });

  it('leaves room for another user, and however many users a tenant has, for another tenant', () => {
    const share = new FairShare(1000);
    fill(share, user('a'));
    expect(fill(share, user('a', 'bob')).length).toBeGreaterThan(20);
    for (let n = 0; n < 100; n++) fill(share, user('a', `${n}`));
    expect(fill(share, user('b')).length).toBeGreaterThan(20);
  });

  it('keeps what is freed for a tenant that was refused, though the one that holds more asks first', () => {
    const share = new FairShare(1000);
    const ofA = fill(share, user('a'));
    expect(share.tryReserve(user('b'), 300)).toBeUndefined();
    for (const held of ofA.slice(0, 300)) held.release();
    fill(share, user('a'));
    expect(share.tryReserve(user('b'), 300)).toBeDefined();
  });

  it('lets one holder at a time overdraw, and still serves a tenant that asks for little', () => {
    const share = new FairShare(1000);
    const [first, second] = fill(share, user('a'));
    expect([first, second, first].map((held) => held!.tryOverdraw(500, 'log'))).toEqual([true, false, true]);
    expect(share.tryReserve(user('b'), 10)).toBeDefined();
    first!.release();
    expect(second!.tryOverdraw(500, 'log')).toBe(true);
  });

  it("lets a task's parts overdraw only together with it, so that two tasks never wait for each other", () => {
    const share = new FairShare(1000);
    const [first, second] = fill(share, user('a'));
    const [ofFirst, ofSecond] = [first!.openPart(), second!.openPart()];
    expect(ofFirst.tryOverdraw(500, 'reply')).toBe(true);
    expect([ofSecond.tryOverdraw(500, 'run'), second!.tryOverdraw(500, TASK_OVERDRAFT)]).toEqual([false, false]);
    ofFirst.release();
    expect(second!.tryOverdraw(500, TASK_OVERDRAFT)).toBe(true);
    expect([ofSecond.tryOverdraw(500, 'reply'), first!.openPart().tryOverdraw(500, 'run')]).toEqual([true, false]);
  });

  it('never grants more than its capacity, and is empty once all is released', () => {
    const step = fc.tuple(
      fc.nat(5),
      fc.constantFrom('tryGrow', 'force', 'tryOverdraw', 'shrinkTo', 'release'),
      fc.nat(80),
    );
    const property = fc.property(fc.array(step, { maxLength: 60 }), (steps) => {
      const share = new FairShare(100);
      const held = [0, 1, 2, 3, 4, 5].map((n) => share.open(user(`${n % 2}`, `${n % 3}`)));
      for (const [nth, method, amount] of steps) {
        held[nth]![method](amount, 'log');
        expect(share.used).toBeLessThanOrEqual(100);
        expect(share.used + share.overdrawn).toBe(held.reduce((sum, { amount }) => sum + amount, 0));
      }
      for (const reservation of held) reservation.release();
      expect([share.used, share.overdrawn, share.overdrafts.size]).toEqual([0, 0, 0]);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

it('a fair queue gives turns to tenants, and within each to its users', async () => {
  const queue = new FairQueue(1);
  const order: string[] = [];
  const arrivals = ['a1', 'a1', 'a1', 'a1', 'a2', 'b1', 'b1'];
  await Promise.all(arrivals.map((name) => queue.run(user(name[0]!, name), async () => order.push(name))));
  expect(order).toEqual(['a1', 'a1', 'b1', 'a2', 'b1', 'a1', 'a1']);
});
