import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { FairQueue, type FairShare, type Party } from '#capacity';

const SLICE_MS = 10;
/** Even a lone tenant rests for this part of the time, so that a newcomer's request can get in. */
const LEAST_REST = 1 / 16;

/** The process has one thread, whichever apps it holds. */
const tenants = new LRUCache<string, { users: FairQueue; spentMs: number }>({ max: 1000 });

/**
 * Does synchronous work in its user's turn. After each slice the tenant rests, and for as long as it has computed if
 * anyone else has a request or task in the process, which the memory budget shows.
 */
export function computeInTurn<Value>(user: Party, memoryBudget: FairShare, work: () => Value): Promise<Value> {
  const tenant = tenants.get(user.tenant) ?? { users: new FairQueue(1), spentMs: 0 };
  tenants.set(user.tenant, tenant);
  return tenant.users.run(user, async () => {
    if (tenant.spentMs >= SLICE_MS) {
      const until = performance.now() + tenant.spentMs;
      await sleep(tenant.spentMs * LEAST_REST);
      while (performance.now() < until && memoryBudget.isSharedWithOthers(user)) await sleep(1);
      tenant.spentMs = 0;
    }
    const start = performance.now();
    try {
      return work();
    } finally {
      tenant.spentMs += performance.now() - start;
    }
  });
}
