import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { flowInTurns, turnForLargeWork } from '../src/index.js';

/** Counts the event loop's rounds until the work is done. */
async function withRounds(work: (round: () => number) => Promise<unknown>): Promise<void> {
  let round = 0;
  let next = setImmediate(function count() {
    round++;
    next = setImmediate(count);
  });
  await work(() => round).finally(() => clearImmediate(next));
}

it.each([
  [0, 32],
  [5, 3],
])('lets others in between two large passes, for a short time: at %i ms a round, %i rounds', async (ms, between) => {
  const rounds: number[] = [];
  await withRounds((round) => {
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => round() * ms);
    onTestFinished(() => clock.mockRestore());
    return Promise.all([1, 2].map(() => turnForLargeWork().then(() => rounds.push(round()))));
  });
  expect(rounds[1]! - rounds[0]!).toBe(between);
});

it('reads large bodies to their end, a little in each round, however many there are', async () => {
  const chunk = Buffer.alloc(256 * 1024);
  const rounds: number[] = [];
  await withRounds((round) => {
    const bodies = [1, 2, 3].map(() => Readable.from(Array(10).fill(chunk)));
    for (const body of bodies) flowInTurns(body.on('data', () => rounds.push(round())));
    return Promise.all(bodies.map((body) => finished(body)));
  });
  expect(rounds).toHaveLength(30);
  // Each body's first chunk needs no turn.
  expect(new Set(rounds.slice(3)).size).toBe(27);
});
