import type { Server } from '../lab.js';
import type { Binding } from './callers.js';

export interface Load {
  readonly server: Server;
  readonly binding: Binding;
  readonly connections: number;
  /** Used in turn. */
  readonly tokens: readonly string[];
}

export interface Figures {
  tasksPerSecond: number;
  medianMs: number;
  p99Ms: number;
  /** The share of one core that the load itself took. Near 1, it is the bottleneck. */
  loadCpu: number;
}

/** Each connection sends its next request as soon as the last is answered, and at least one. */
export async function runRound({ server, binding, connections, tokens }: Load, seconds: number): Promise<Figures> {
  const callers = await Promise.all(Array.from({ length: connections }, () => binding(server)));
  const storedBefore = (await server.countTasks?.()) ?? 0;
  const latencies: number[] = [];
  let sent = 0;
  const cpuBefore = process.cpuUsage();
  const start = performance.now();
  try {
    await Promise.all(
      callers.map(async (caller) => {
        do {
          const sentAt = performance.now();
          await caller.work(tokens[sent++ % tokens.length] ?? '');
          latencies.push(performance.now() - sentAt);
        } while (performance.now() - start < seconds * 1000);
      }),
    );
    const elapsedMs = performance.now() - start;
    const { user, system } = process.cpuUsage(cpuBefore);
    await requireStored(server, storedBefore + sent);
    return {
      tasksPerSecond: (sent / elapsedMs) * 1000,
      medianMs: percentile(latencies, 0.5),
      p99Ms: percentile(latencies, 0.99),
      loadCpu: (user + system) / 1000 / elapsedMs,
    };
  } finally {
    await Promise.all(callers.map((caller) => caller.close()));
  }
}

export async function requireStored({ name, countTasks }: Server, expected: number): Promise<void> {
  const stored = (await countTasks?.()) ?? expected;
  if (stored !== expected) throw new Error(`${name} answered ${expected} tasks, but its database holds ${stored}.`);
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;
}
