import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Lab } from './lab.js';
import { jsonRpc } from './load/callers.js';
import { percentile } from './load/round.js';

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** After one go to warm up. */
export async function medianMs(times: number, work: (nth: number) => Promise<unknown>): Promise<number> {
  const samples: number[] = [];
  for (let nth = 0; nth <= times; nth++) samples.push(await timed(() => work(nth)));
  return percentile(samples.slice(1), 0.5);
}

export async function residentMiB({ pid }: { pid?: number }): Promise<number> {
  const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(pid)]);
  return Number(stdout) / 1024;
}

/** The kernel's own high-water mark, which no sampling can miss. Linux only. */
export async function peakMiB({ pid }: { pid?: number }): Promise<number> {
  return Number(/VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** Does some work while one connection sends small echoes, and gives their latency with the work's result. */
export async function besideEchoes<Result extends object>(
  lab: Lab,
  work: () => Promise<Result>,
): Promise<Result & { echoMedianMs: number; echoP99Ms: number }> {
  const [caller, [token = '']] = await Promise.all([jsonRpc(lab.rookery), lab.tokens()]);
  const samples: number[] = [];
  let working = true;
  const echo = async (): Promise<void> => {
    do {
      samples.push(await timed(() => caller.work(token)));
      await sleep(5);
    } while (working);
  };
  const [result] = await Promise.all([work().finally(() => (working = false)), echo()]).finally(() => caller.close());
  return { ...result, echoMedianMs: percentile(samples, 0.5), echoP99Ms: percentile(samples, 0.99) };
}

export function ensure(holds: boolean, problem: string): asserts holds {
  if (!holds) throw new Error(problem);
}
