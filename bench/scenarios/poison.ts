import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { eventually } from '#testing';
import type { Lab } from '../lab.js';
import type { Scenario } from '../scenario.js';
import { spawnNeighbours, statesOf, supervise } from '../sharing/replicas.js';

/** Each restart costs a lease, so the default of 10 s would only make the run longer. */
const SETTINGS = { LEASE: '2s', LOG_LEVEL: 'error' };
const WORK_MS = 3000;

export default {
  title: 'A task that kills its process with no notice, among 1,000 resumable neighbours',
  async run(lab) {
    const rows = { 'one replica': await measure(lab, 1), 'three replicas': await measure(lab, 3) };
    const targets = Object.entries(rows).map(([name, { neighboursFailed }]) => {
      return { name: `neighbours that failed with ${name}`, value: neighboursFailed, atMost: 0 };
    });
    return { rows, targets };
  },
} satisfies Scenario;

async function measure({ network, effort }: Lab, replicaCount: number) {
  const neighbours = effort.smoke ? 20 : 1000;
  await network.database.query('TRUNCATE rookery.tasks CASCADE');
  const replicas = await Promise.all(Array.from({ length: replicaCount }, () => spawnNeighbours(network, SETTINGS)));
  const supervisor = supervise(replicas);
  const token = await network.token({ sub: 'b', tenant: 'b' });
  const limit = pLimit(32);
  const ms = effort.smoke ? WORK_MS / 3 : WORK_MS;
  // No neighbour finishes before the poison task has started.
  const gate = join(tmpdir(), `rookery-bench-${randomUUID()}`);
  const send = (n: number) => {
    const { url } = replicas[n % replicaCount]!;
    return network.send('neighbours', { ms, gate }, { skill: 'work', url, token, returnImmediately: true });
  };
  await Promise.all(Array.from({ length: neighbours }, (_, n) => limit(send, n)));
  const poison = { skill: 'poison', url: replicas[0]!.url, returnImmediately: true };
  await network.send('neighbours', { how: 'kill', ms: 100 }, poison);
  const startedAt = performance.now();
  writeFileSync(gate, '');
  const states = await eventually(
    async () => {
      const now = await statesOf(network);
      return Object.keys(now).every((kind) => /completed|failed/.test(kind)) && now;
    },
    { everyMs: 250, timeoutMs: 600_000 },
  );
  const seconds = (performance.now() - startedAt) / 1000;
  const restarts = await supervisor.stop();
  rmSync(gate);
  if (states['poison failed'] !== 1) throw new Error('The poison task did not fail');
  return { neighboursFailed: neighbours - (states['work completed'] ?? 0), restarts, seconds };
}
