import { expect, it } from 'vitest';
import { Absences } from '../src/scheduling/absences.js';

const leasedAt = (ms) => [{ replica: 'one', leaseMs: 10_000, leasedAt: new Date(ms) }];
const deadAt = (absences, absent, now) => absences.judge(absent, now).dead.map(({ replica }) => replica);

it('never cuts into the assured part of a lease', () => {
  const absences = new Absences();
  expect(absences.judge(leasedAt(0), 100)).toEqual({ dead: [], nextInMs: 3901 });
  expect(deadAt(absences, leasedAt(0), 4000)).toEqual([]);
  expect(absences.judge(leasedAt(0), 4001).dead).toMatchObject([{ replica: 'one', silentSince: new Date(1) }]);
});

it('gives a replica that has long been silent its grace, anew each time that it is found absent', () => {
  const absences = new Absences();
  expect(deadAt(absences, leasedAt(0), 4000)).toEqual([]);
  expect(deadAt(absences, [], 5000)).toEqual([]);
  expect(deadAt(absences, leasedAt(0), 6500)).toEqual([]);
  expect(deadAt(absences, leasedAt(0), 8900)).toEqual([]);
  expect(deadAt(absences, leasedAt(0), 8901)).toEqual(['one']);
});

it('leaves the whole lease to a replica that renewed it while absent', () => {
  const absences = new Absences();
  absences.judge(leasedAt(0), 100);
  expect(deadAt(absences, leasedAt(200), 9000)).toEqual([]);
});
