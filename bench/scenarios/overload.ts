import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Lab } from '../lab.js';
import { jsonRpc } from '../load/callers.js';
import { percentile } from '../load/round.js';
import type { Scenario } from '../scenario.js';

/** Each connection sends as fast as it is answered, and waits as `Retry-After` says when it is refused. */
async function flood(lab: Lab, connections: number) {
  const [token = ''] = await lab.tokens();
  const callers = await Promise.all(Array.from({ length: connections }, () => jsonRpc(lab.rookery)));
  const limit = pLimit(32);
  await Promise.all(callers.map((caller) => limit(() => caller.work(token))));
  const served: number[] = [];
  const refused: number[] = [];
  // The first half goes to settling, and is not counted.
  const from = performance.now() + lab.effort.seconds * 2000;
  const until = from + lab.effort.seconds * 2000;
  await Promise.all(
    callers.map(async (caller) => {
      while (performance.now() < until) {
        const sentAt = performance.now();
        const outcome = await caller.work(token).then(
          () => served,
          (error: Error) => (/answered (429|503)/.test(error.message) ? refused : Promise.reject(error)),
        );
        const now = performance.now();
        if (now > from && now < until) outcome.push(now - sentAt);
        if (outcome === refused) await sleep(1000);
      }
    }),
  ).finally(() => Promise.all(callers.map((caller) => caller.close())));
  const perSecond = ({ length }: number[]): number => length / (lab.effort.seconds * 2);
  return {
    tasksPerSecond: perSecond(served),
    medianMs: percentile(served, 0.5),
    refusalsPerSecond: perSecond(refused),
    refusalMedianMs: percentile(refused, 0.5),
  };
}

export default {
  title: 'Ten and a hundred times the connections that saturate it',
  async run(lab) {
    const rows: Record<string, Awaited<ReturnType<typeof flood>>> = {};
    for (const connections of lab.effort.smoke ? [8, 80] : [64, 640, 6400])
      rows[`${connections} connections`] = await flood(lab, connections);
    const rates = Object.values(rows).map(({ tasksPerSecond }) => tasksPerSecond);
    return {
      rows,
      targets: [{ name: 'least share of the peak', value: Math.min(...rates) / Math.max(...rates), atLeast: 0.8 }],
    };
  },
} satisfies Scenario;
