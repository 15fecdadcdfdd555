import { expect, it } from 'vitest';
import { claimPicked, FairShare } from '../src/index.js';

const candidates = ['a', 'b', 'c'].map((id) => ({ id, tenant: id, subject: 'ada' }));
const keyOf = ({ id }) => id;

it('keeps a place only for what was claimed, and charges it to that party', async () => {
  const share = new FairShare(10);
  const claimed = await claimPicked(share.pick(candidates), async () => [{ id: 'b' }], keyOf);
  expect(claimed.map(([{ id }, place]) => [id, place.party.tenant, place.released])).toEqual([['b', 'b', false]]);
  expect(share.used).toBe(1);
});

it('frees every place when the claim fails', async () => {
  const share = new FairShare(10);
  const claiming = claimPicked(share.pick(candidates), () => Promise.reject(new Error('down')), keyOf);
  await expect(claiming).rejects.toThrow('down');
  expect(share.used).toBe(0);
});
