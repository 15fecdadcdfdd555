import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { TURNED_AWAY } from './http-connection.js';
import { type Load, percentile, requireStored } from './round.js';

const RETRY_AFTER_MS = 1000;

export interface FloodFigures {
  tasksPerSecond: number;
  medianMs: number;
  refusalsPerSecond: number;
  refusalMedianMs: number;
}

/**
 * Each connection sends as fast as it is answered, and waits as `Retry-After` says when it is refused. The server gets
 * as long again to settle, which is not counted.
 */
export async function flood({ server, binding, connections, tokens }: Load, seconds: number): Promise<FloodFigures> {
  const [token = ''] = tokens;
  const limit = pLimit(32);
  const callers = await Promise.all(Array.from({ length: connections }, () => limit(() => binding(server))));
  let stored = (await server.countTasks?.()) ?? 0;
  const served: number[] = [];
  const refused: number[] = [];
  try {
    const from = performance.now() + seconds * 1000;
    const until = from + seconds * 1000;
    await Promise.all(
      callers.map(async (caller) => {
        while (performance.now() < until) {
          const sentAt = performance.now();
          const outcome = await caller.work(token).then(
            () => served,
            (error: unknown) => (error === TURNED_AWAY ? refused : Promise.reject(error as Error)),
          );
          const now = performance.now();
          if (now > from && now < until) outcome.push(now - sentAt);
          if (outcome === refused) await sleep(RETRY_AFTER_MS);
          else stored++;
        }
      }),
    );
    await requireStored(server, stored);
  } finally {
    await Promise.all(callers.map((caller) => caller.close()));
  }
  return {
    tasksPerSecond: served.length / seconds,
    medianMs: percentile(served, 0.5),
    refusalsPerSecond: refused.length / seconds,
    refusalMedianMs: percentile(refused, 0.5),
  };
}
