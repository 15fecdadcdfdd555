import { expect, it, vi } from 'vitest';
import { FairShare } from '#capacity';
import { openForPeer, ReplyMemory } from '../src/transport/reply-memory.js';

const MiB = 1024 * 1024;
const { signal } = new AbortController();

it('decodes nothing for a call that ended while its reply waited for room', async () => {
  const budget = new FairShare(10 * MiB);
  const other = openForPeer(budget, 'other');
  other.tryOverdraw(10 * MiB, 'reply');
  other.force(9 * MiB);
  const charged = [budget.used, budget.overdrawn];
  const memory = openForPeer(budget, 'peer');
  const decode = vi.fn<() => object>(() => ({}));

  const decoding = new ReplyMemory(memory).decode(MiB, decode, signal);
  memory.release();
  await expect(decoding).rejects.toThrow('no longer wanted');
  expect(decode).not.toHaveBeenCalled();
  expect([budget.used, budget.overdrawn]).toEqual(charged);
});
