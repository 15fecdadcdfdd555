/** An execution's own objects and promises. */
const EXECUTION_WEIGHT = 8 * 1024;
const MOST_COPIED = 32 * 1024 * 1024;

/** What running a task with a log of this weight takes of the memory budget: the log, and the skill's copy of a part. */
export function executionCost(weight: number): number {
  return EXECUTION_WEIGHT + weight + Math.min(weight, MOST_COPIED);
}
