import { totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import type { Settings } from '#config';
import { FairShare, type Reservation } from './fair-share.js';

export type MemorySettings = Pick<Settings, 'MEMORY_LIMIT'>;

/** The rest is for Node itself, the app's code, and garbage that has not been collected yet. */
const SHARE_OF_LIMIT = 0.35;
const SHARE_OF_HEAP = 0.7;
const RETRY_MS = 50;

const budgets = new Map<number | undefined, FairShare>();

/** The process's budget, in bytes. Apps in one process share it. */
export function memoryBudgetOf(settings: MemorySettings): FairShare {
  let budget = budgets.get(settings.MEMORY_LIMIT);
  if (!budget) {
    const heap = getHeapStatistics().heap_size_limit;
    budget = new FairShare(Math.floor(Math.min(memoryLimitOf(settings) * SHARE_OF_LIMIT, heap * SHARE_OF_HEAP)));
    budgets.set(settings.MEMORY_LIMIT, budget);
  }
  return budget;
}

export function memoryLimitOf({ MEMORY_LIMIT }: MemorySettings): number {
  // Outside a container, Node gives nothing, 0 or 2^64.
  return MEMORY_LIMIT ?? Math.min(process.constrainedMemory() || Infinity, totalmem());
}

/** Repeats `tryOverdraw` until it succeeds, or the memory is no longer wanted. */
export async function overdrawWhenPossible(
  memory: Reservation,
  amount: number,
  kind: string,
  isWanted: () => boolean,
): Promise<void> {
  while (isWanted() && !memory.tryOverdraw(amount, kind)) await sleep(RETRY_MS);
}
