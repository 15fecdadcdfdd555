import { expect, it } from 'vitest';
import { Absences } from '../src/scheduling/absences.js';
import { Takeovers } from '../src/scheduling/takeovers.js';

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

it('counts the grace from when the absence was seen, however long that query waited for a connection', async () => {
  const deadAfter = async (...rounds) => {
    let [surveyedAt, seenAt, dead] = [0, 0, []];
    const repository = {
      survey: async () => ({ now: new Date(surveyedAt), uptimeMs: Infinity, anyExpired: false }),
      requeueExpired: async (...given) => {
        dead = given.at(-1);
        return [];
      },
    };
    const presences = {
      findAbsent: async () => [{ replica: 'a', leaseMs: 100_000, leasedAt: new Date(0), now: new Date(seenAt) }],
    };
    const leases = { replica: 'b', overdue: [] };
    const takeovers = new Takeovers({ agents: [] }, repository, presences, leases, {}, { LEASE: 100_000 });
    for ([surveyedAt, seenAt] of rounds) await takeovers.takeOver();
    return dead.map(({ replica }) => replica);
  };
  expect(await deadAfter([50_000, 50_000], [75_000, 75_000])).toEqual(['a']);
  expect(await deadAfter([50_000, 52_000], [75_000, 75_000])).toEqual([]);
});
