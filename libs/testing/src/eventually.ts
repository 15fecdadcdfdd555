import { setTimeout } from 'node:timers/promises';

/**
 * Repeats `check` until it neither throws nor gives `false` or `null`, and returns what it gave.
 * So it takes a condition as well as a block of assertions. Past the timeout, it throws the last failure.
 */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 30_000, everyMs = 25 } = {},
): Promise<Exclude<T, false | null>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const result = await check();
      if (result !== false && result !== null) return result as Exclude<T, false | null>;
      throw new Error(`Still ${String(result)} after ${timeoutMs} ms: ${check.toString()}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await setTimeout(everyMs);
  }
}
