import type { Readable } from 'node:stream';
import { setImmediate as nextRound } from 'node:timers/promises';

/** From this many bytes on, one pass over a body or an entry may hold the event loop for tens of milliseconds. */
export const LARGE_WORK_BYTES = 1024 * 1024;

/** Node accepts one connection in each round of its event loop, and reads its request in a later one. */
const ROUNDS_BETWEEN_PASSES = 32;
/** Rounds that are full of other work would otherwise starve the large passes. */
const MOST_MS_BETWEEN = 10;
const BYTES_PER_ROUND = 256 * 1024;

/**
 * To be awaited before a long synchronous pass, such as parsing a large body. Such passes then go one at a time, and
 * whatever else has arrived is served between any two. An idle process spends only microseconds on the wait.
 */
export const turnForLargeWork = turnsEvery(ROUNDS_BETWEEN_PASSES);

const turnToRead = turnsEvery(1);

/**
 * Has a large body flow in turns with all others. Node would read 2 MiB from each socket in each round, and a burst's
 * last connection waits for as many rounds as there are before it. If nobody else reads the body, it is dropped.
 */
export function flowInTurns(body: Readable): void {
  let bytes = 0;
  body.on('data', ({ length }: Buffer) => {
    if ((bytes += length) < BYTES_PER_ROUND) return;
    bytes = 0;
    body.pause();
    void turnToRead().then(() => body.resume());
  });
}

function turnsEvery(rounds: number): () => Promise<void> {
  let last = Promise.resolve();
  return () =>
    (last = last.then(async () => {
      await nextRound();
      const until = performance.now() + MOST_MS_BETWEEN;
      for (let round = 1; round < rounds && performance.now() < until; round++) await nextRound();
    }));
}
