import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Balancer } from '../src/delegation/balancer.js';
import { nextAfter } from '../src/delegation/policy.js';

const NOT_STARTED = ['unreachable', 'busy'];
const codes = fc.array(fc.constantFrom(...NOT_STARTED, 'broken', 'timeout', 'lost', 'failed', 'crashed'), {
  minLength: 1,
  maxLength: 5,
});
const peers = fc.record({
  effects: fc.constantFrom('keyed', 'unknown'),
  deduplicates: fc.boolean(),
  enrolled: fc.boolean(),
  instances: fc.array(fc.constant({}), { minLength: 1, maxLength: 3 }),
});
const policies = fc.record({
  attempts: fc.integer({ min: 1, max: 6 }),
  explicit: fc.boolean(),
  hasFallback: fc.boolean(),
  patient: fc.boolean(),
  shutOut: fc.boolean(),
  retryAfterMs: fc.constantFrom(undefined, 1000, 10_000, 100_000),
  longestWaitMs: fc.constant(60_000),
});

it('never risks a second child for a skill with effects', () => {
  fc.assert(
    fc.property(codes, peers, policies, (failures, peer, policy) => {
      fc.pre(failures.some((code) => !NOT_STARTED.includes(code)));
      const next = nextAfter(
        failures.map((code) => ({ failure: { code } })),
        peer,
        policy,
      );
      expect(peer.deduplicates || peer.effects === 'keyed' ? ['resend', 'give-up'] : ['give-up']).toContain(next);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('spreads calls over healthy instances, and shuts out one that keeps failing until it answers', () => {
  const balancer = new Balancer();
  const instances = ['a', 'b', 'c'].map((url) => ({ url, healthy: url !== 'c' }));
  const picks = () => [1, 2, 3, 4].map(() => balancer.pick(instances, []).url).join('');
  expect(picks()).toBe('abab');
  expect(balancer.pick(instances, ['a', 'b']).url).toBe('c');

  for (let failures = 0; failures < 5; failures++) balancer.failed('a');
  expect([balancer.admits('a'), picks()]).toEqual([false, 'bbbb']);
  balancer.answered('a');
  expect([balancer.admits('a'), picks()]).toEqual([true, 'abab']);
});
