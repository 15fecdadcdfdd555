import { Logger } from '@nestjs/common';
import { expect, it, vi } from 'vitest';
import { Refreshed } from '../src/refreshed.js';

function copyOf(load: () => Promise<number>) {
  const onError = vi.spyOn(Logger.prototype, 'warn').mockImplementation(() => {});
  return {
    onError,
    copy: new Refreshed({ name: 'A number', load, build: (n) => ({ n }), everyMs: 1e6, spacingMs: 1 }),
  };
}

it('shares one load among many callers, and never gives one that began before the call', async () => {
  const loads: ((n: number) => void)[] = [];
  const { copy } = copyOf(() => new Promise((resolve) => loads.push(resolve)));
  const first = copy.refresh();
  await vi.waitFor(() => expect(loads).toHaveLength(1));
  const later = Promise.all(Array.from({ length: 1000 }, () => copy.refresh()));
  loads[0]?.(1);
  await first;
  await vi.waitFor(() => expect(loads).toHaveLength(2));
  loads[1]?.(2);
  await later;
  expect([loads.length, copy.current]).toEqual([2, { n: 2 }]);
});

it('stays the same object while nothing changes, and through an outage, which it reports once', async () => {
  const load = vi.fn<() => Promise<number>>().mockResolvedValueOnce(1).mockResolvedValueOnce(1);
  const { copy, onError } = copyOf(load.mockRejectedValue(new Error('down')));
  await copy.refresh();
  const { current } = copy;
  for (let round = 0; round < 3; round++) await copy.refresh();
  expect(copy.current).toBe(current);
  expect([copy.failing, onError.mock.calls.length]).toEqual([true, 1]);
});
