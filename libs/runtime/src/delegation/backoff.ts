/**
 * The pause after so many failures in a row: exponential, with jitter over its upper half. A call's base and ceiling
 * are in `policy.ts`.
 */
export function exponentialBackoffMs(failures: number, baseMs: number, longestMs: number): number {
  const ceiling = Math.min(baseMs * 2 ** (failures - 1), longestMs);
  return ceiling / 2 + (Math.random() * ceiling) / 2;
}
