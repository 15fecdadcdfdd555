import { join } from 'node:path';
import type { Environment } from '#config';
import { packageRoot } from '#local';
import type { AppProcess, TestNetwork } from '#testing';
import neighbours from './neighbours-app.js';

export function spawnNeighbours(network: TestNetwork, env?: Environment): Promise<AppProcess> {
  return network.spawnReplica(neighbours, env, join(packageRoot, 'dist/bench/sharing/neighbours-app.js'));
}

/** Starts each replica again whenever it dies, as Kubernetes would. `stop` gives the number of restarts. */
export function supervise(replicas: AppProcess[]): { stop(): Promise<number> } {
  let restarts = 0;
  let stopped = false;
  const loops = replicas.map(async (replica) => {
    for (await replica.exited; !stopped; await replica.exited) {
      restarts++;
      // It may die again before it is seen to be ready.
      await replica.start().catch(() => {});
    }
  });
  return {
    async stop() {
      stopped = true;
      await Promise.all([...replicas.map((replica) => replica.stop('SIGKILL')), ...loops]);
      return restarts;
    },
  };
}

/** How many tasks of each skill are in each state, as `skill state`. */
export async function statesOf(network: TestNetwork): Promise<Record<string, number>> {
  const rows = await network.database.query<{ kind: string; count: number }>(
    `SELECT skill || ' ' || state AS kind, count(*)::integer FROM rookery.tasks GROUP BY 1`,
  );
  return Object.fromEntries(rows.map(({ kind, count }) => [kind, count]));
}
