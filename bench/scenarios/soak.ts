import { setTimeout as sleep } from 'node:timers/promises';
import echo from '../../apps/agents/echo/src/main.js';
import { jsonRpc } from '../load/callers.js';
import { percentile } from '../load/round.js';
import { residentMiB, timed } from '../probes.js';
import type { Scenario } from '../scenario.js';

const CONNECTIONS = 25;
const EVERY_MS = 50;
const PERIODS = 10;

const SIZES = `
  SELECT (sum(pg_total_relation_size(relid)) / 2 ^ 20)::float AS "taskTablesMiB", sum(n_dead_tup)::integer AS "deadRows"
  FROM pg_stat_user_tables WHERE schemaname = 'rookery' AND relname IN ('tasks', 'task_events', 'artifacts')`;

export default {
  title: '20 minutes at 500 tasks a second, with finished tasks kept for a minute',
  async run(lab) {
    const replica = await lab.network.spawnReplica(echo, { RETAIN_FINISHED: '1m' });
    const server = { name: 'Rookery', urlOf: async () => replica.url };
    const callers = await Promise.all(Array.from({ length: CONNECTIONS }, () => jsonRpc(server)));
    const periodMs = lab.effort.smoke ? 100 : 120_000;

    const periods = [];
    for (let period = 1; period <= PERIODS; period++) {
      const [token = ''] = await lab.tokens();
      const latencies: number[] = [];
      const start = performance.now();
      await Promise.all(
        callers.map(async (caller, index) => {
          for (let due = (index * EVERY_MS) / CONNECTIONS; due < periodMs; due += EVERY_MS) {
            await sleep(Math.max(0, start + due - performance.now()));
            latencies.push(await timed(() => caller.work(token)));
          }
        }),
      );
      const [sizes] = await lab.network.database.query<{ taskTablesMiB: number }>(SIZES);
      periods.push({
        medianMs: percentile(latencies, 0.5),
        p99Ms: percentile(latencies, 0.99),
        residentMiB: await residentMiB(replica),
        ...sizes!,
      });
    }
    await Promise.all([replica.stop(), ...callers.map((caller) => caller.close())]);

    const [middle, last] = [periods[PERIODS / 2 - 1]!, periods.at(-1)!];
    return {
      rows: Object.fromEntries(
        periods.map((figures, index) => [`minute ${((index + 1) * periodMs) / 60_000}`, figures]),
      ),
      targets: (['medianMs', 'residentMiB', 'taskTablesMiB'] as const).map((figure) => {
        return { name: `${figure} at the end, over the middle`, value: last[figure] / middle[figure], atMost: 1.25 };
      }),
    };
  },
} satisfies Scenario;
