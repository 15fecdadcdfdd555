import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskContext } from '#agent';
import { isUnavailable } from '#persistence';

const RETRY_MS = 500;

/** A database outage delays a run's read instead of failing its task. */
export async function throughOutage<Value>(task: TaskContext<unknown>, read: () => Promise<Value>): Promise<Value> {
  for (;;) {
    try {
      return await read();
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      await sleep(RETRY_MS, undefined, { signal: task.signal });
    }
  }
}
