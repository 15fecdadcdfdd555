import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '../lab.js';
import { percentile } from '../load/round.js';
import type { Scenario } from '../scenario.js';
import { spawnNeighbours, statesOf } from '../sharing/replicas.js';

const SLOTS = 100;
const SLOW_MS = 2000;
/** The tasks a second that the slots can take. */
const PEAK = SLOTS / (SLOW_MS / 1000);
const TICK_MS = 20;

export default {
  title: 'Tenant A floods the slots and the queue at ten times what they take, beside tenant B',
  async run(lab) {
    const { network, effort } = lab;
    const env = { MAX_CONCURRENT_RUNS: String(SLOTS), MAX_QUEUED_TASKS: effort.smoke ? '50' : '2000' };
    const { url } = await spawnNeighbours(network, env);
    const [a, b] = await Promise.all(['a', 'b'].map((tenant) => network.token({ sub: tenant, tenant })));
    const seconds = effort.smoke ? 0.5 : 10;
    const sendAsB = () => network.send('neighbours', { ms: 0 }, { skill: 'work_once', url, token: b });
    const sendAsA = () =>
      network.send('neighbours', { ms: SLOW_MS }, { skill: 'work', url, token: a, returnImmediately: true });

    await timeRequests(sendAsB, seconds / 5);
    const quiet = await timeRequests(sendAsB, seconds / 2);
    const flood = offer(sendAsA, 10 * PEAK);
    await sleep(seconds * 500);
    const aloneRate = await completionRate(lab, seconds);
    const flooded = await timeRequests(sendAsB, seconds);
    const refusalsOfA = await flood.stop();
    return {
      rows: { 'B, quiet': quiet, 'B, beside A': { ...flooded, refusalsOfA } },
      targets: [
        { name: "B's failed requests", value: flooded.failed, atMost: 0 },
        { name: "B's p99 in ms", value: flooded.p99, atMost: Math.max(3 * quiet.p99, 250) },
        { name: "A's share of the peak, alone", value: aloneRate / PEAK, atLeast: 0.9 },
      ],
    };
  },
} satisfies Scenario;

/** Sends one request after another. */
async function timeRequests(send: () => Promise<{ state?: string }>, seconds: number) {
  const times: number[] = [];
  let failed = 0;
  for (const until = performance.now() + seconds * 1000; performance.now() < until; await sleep(TICK_MS)) {
    const sentAt = performance.now();
    const reply = await send().catch(() => undefined);
    times.push(performance.now() - sentAt);
    if (reply?.state !== 'completed') failed++;
  }
  return { requests: times.length, failed, p50: percentile(times, 0.5), p99: percentile(times, 0.99) };
}

/** Sends at a rate, whatever the answers. `stop` gives the number that were refused. */
function offer(send: () => Promise<unknown>, perSecond: number): { stop(): Promise<number> } {
  const refusals: Promise<boolean>[] = [];
  const isRefused = () =>
    send().then(
      () => false,
      () => true,
    );
  const timer = setInterval(() => {
    for (let n = 0; n < (perSecond * TICK_MS) / 1000; n++) refusals.push(isRefused());
  }, TICK_MS);
  return {
    async stop() {
      clearInterval(timer);
      return (await Promise.all(refusals)).filter(Boolean).length;
    },
  };
}

async function completionRate({ network }: Lab, seconds: number): Promise<number> {
  const completed = async () => (await statesOf(network))['work completed'] ?? 0;
  const before = await completed();
  await sleep(seconds * 1000);
  return ((await completed()) - before) / seconds;
}
