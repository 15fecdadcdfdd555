import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../load/round.js';
import { timed } from '../probes.js';
import type { Scenario, Target } from '../scenario.js';
import { type Contest, CONTESTS } from '../sharing/floods.js';

const SETTLE_MS = 500;

async function p99Ms(contest: Contest, seconds: number): Promise<number> {
  const samples: number[] = [];
  const until = performance.now() + seconds * 1000;
  do {
    samples.push(await timed(() => contest.request()));
    await sleep(10);
  } while (performance.now() < until);
  return percentile(samples, 0.99);
}

export default {
  title: "Tenant B's requests, alone and while tenant A floods each capacity in turn",
  async run(lab) {
    const { network, effort } = lab;
    const rows: Record<string, object> = {};
    const targets: Target[] = [];
    for (const [name, prepare] of lab.chosen(CONTESTS)) {
      const contest = await prepare(network);
      await contest.request();
      const quietP99Ms = await p99Ms(contest, effort.seconds / 4);
      await contest.flood();
      await sleep(SETTLE_MS);
      const shareOfA = await contest.shareOfA?.();
      const floodedP99Ms = await p99Ms(contest, effort.seconds);
      await contest.close();
      rows[name] = { quietP99Ms, floodedP99Ms, shareOfA };
      targets.push({ name: `${name}: B's p99 in ms`, value: floodedP99Ms, atMost: Math.max(3 * quietP99Ms, 250) });
      if (shareOfA !== undefined) targets.push({ name: `${name}: A's share alone`, value: shareOfA, atLeast: 0.9 });
    }
    return { rows, targets };
  },
} satisfies Scenario;
