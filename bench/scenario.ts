import type { Lab } from './lab.js';
import { type Binding, jsonRpc } from './load/callers.js';
import { flood } from './load/flood.js';
import { type Load, percentile, runRound } from './load/round.js';

/** The default export of a file in `scenarios/`, whose name selects it. */
export interface Scenario {
  readonly title: string;
  /** Rounds per server, unless `--rounds` is given. The default is 3. */
  readonly rounds?: number;
  run(lab: Lab): Promise<Report>;
}

export interface Report {
  /** A table: each row's figures, by the row's name. */
  readonly rows: Record<string, object>;
  readonly targets: readonly Target[];
}

export type Target = { readonly name: string; readonly value: number } & ({ atLeast: number } | { atMost: number });

/**
 * Gives the median of each load's figures. The loads take turns round by round, after a round to warm up, so that a
 * change in the machine's speed falls on all alike.
 */
export async function alternate<Name extends string, Result extends Record<keyof Result, number>>(
  { effort }: Lab,
  measure: (load: Load, seconds: number) => Promise<Result>,
  loads: Record<Name, Load>,
): Promise<Record<Name, Result>> {
  const entries = Object.entries<Load>(loads).map(([name, load]) => ({ name, load, rounds: [] as Result[] }));
  for (let round = effort.smoke ? 1 : 0; round <= effort.rounds; round++) {
    for (const { load, rounds } of entries) {
      const figures = await measure(load, effort.seconds);
      if (round > 0) rounds.push(figures);
    }
  }
  return Object.fromEntries(entries.map(({ name, rounds }) => [name, medianOf(rounds)])) as Record<Name, Result>;
}

function medianOf<Result extends Record<keyof Result, number>>(rounds: readonly Result[]): Result {
  const valuesOf = (key: string) => rounds.map((figures) => figures[key as keyof Result]);
  return Object.fromEntries(Object.keys(rounds[0]!).map((key) => [key, percentile(valuesOf(key), 0.5)])) as Result;
}

/** The same work at several numbers of connections, the first of which saturates the server. */
export async function overload(lab: Lab, load: Omit<Load, 'connections'>, connections: number[]): Promise<Report> {
  const loads = connections.map((count) => [`${count} connections`, { ...load, connections: count }] as const);
  const rows = await alternate(lab, flood, Object.fromEntries(loads));
  const peak = Math.max(...Object.values(rows).map(({ tasksPerSecond }) => tasksPerSecond));
  const targets = Object.entries(rows).map(([name, { tasksPerSecond }]) => {
    return { name: `share of the peak at ${name}`, value: tasksPerSecond / peak, atLeast: 0.8 };
  });
  return { rows, targets: targets.slice(1) };
}

/** Tasks per second at 64 connections, beside the SDK on PostgreSQL. */
export function throughput(options: {
  title: string;
  binding: Binding;
  peerBinding?: Binding;
  users?: number;
  atLeast: number;
}): Scenario {
  const { title, binding, peerBinding = binding, users = 1, atLeast } = options;
  return {
    title,
    async run(lab) {
      await lab.rookery.urlOf('echo');
      const load = { connections: 64, tokens: await lab.tokens(users) };
      const rows = await alternate(lab, runRound, {
        Rookery: { ...load, server: lab.rookery, binding },
        'SDK on PostgreSQL': { ...load, server: lab.peerOnPostgres, binding: peerBinding },
      });
      const value = rows.Rookery.tasksPerSecond / rows['SDK on PostgreSQL'].tasksPerSecond;
      return { rows, targets: [{ name: 'tasks/s over the SDK on PostgreSQL', value, atLeast }] };
    },
  };
}

/** A blocking echo over JSON-RPC, on all three servers. */
export async function echoOnAll(lab: Lab, connections: number) {
  const load = { binding: jsonRpc, connections, tokens: await lab.tokens() };
  return alternate(lab, runRound, {
    Rookery: { ...load, server: lab.rookery },
    'SDK on PostgreSQL': { ...load, server: lab.peerOnPostgres },
    'SDK in memory': { ...load, server: lab.peerInMemory },
  });
}
