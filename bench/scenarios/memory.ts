import { readFile } from 'node:fs/promises';
import probe from '../../apps/agents/probe/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { percentile } from '../load/round.js';
import { ensure } from '../probes.js';
import type { Scenario } from '../scenario.js';
import { MIXES, settled } from '../sharing/memory-mixes.js';
import { cardOf, standIn, Tenant } from '../sharing/tenant.js';

const LIMIT_MIB = 1024;
/** In a container of 1 GiB, Node gives its heap half. */
const CONTAINER = { MEMORY_LIMIT: `${LIMIT_MIB}MiB`, NODE_OPTIONS: `--max-old-space-size=${LIMIT_MIB / 2}` };

/** Linux keeps the high-water mark, which sampling would miss. */
async function peakMiB(pid?: number): Promise<number> {
  return Number(/VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
}

export default {
  title: 'Large requests, tasks and replies, each mix at a new process with a limit of 1 GiB',
  async run({ network }) {
    const objects = Buffer.from(`{"result":{"message":{"parts":[{"data":[${'{},'.repeat(15e6)}{}]}]}}}`);
    const foreign = await standIn((request, response) => {
      const body = request.resume().method === 'GET' ? cardOf('foreign', foreign.url) : objects;
      response.setHeader('content-type', 'application/json').end(body);
    });
    const rows: Record<string, { served: number; refused: number; peakMiB: number; refusalMs?: number }> = {};
    for (const [name, mix] of Object.entries(MIXES)) {
      const replica = await network.spawnReplica({ probe, orchestrator }[mix.app], {
        ...CONTAINER,
        PUSH_ALLOW_HOSTS: foreign.host,
      });
      const tenant = await Tenant.at(network, replica.url, 'a');
      const outcomes = await mix.run(tenant, foreign.url).catch((cause: unknown) => {
        throw new Error(`${name} failed:\n${replica.output}`, { cause });
      });
      await settled(network);
      const served = outcomes.filter(Boolean).length;
      const refusalMs = tenant.refusalsMs.length > 0 ? percentile(tenant.refusalsMs, 0.5) : undefined;
      rows[name] = { served, refused: outcomes.length - served, peakMiB: await peakMiB(replica.pid), refusalMs };
      await replica.stop();
    }
    foreign.close();
    const failed = await network.database.query(
      `SELECT FROM rookery.tasks WHERE agent = 'probe' AND state NOT IN ('completed', 'canceled')`,
    );
    ensure(failed.length === 0, 'A task that was accepted did not complete');
    const most = (figure: 'peakMiB' | 'refusalMs') => Math.max(...Object.values(rows).map((row) => row[figure] ?? 0));
    return {
      rows,
      targets: [
        { name: 'peak MiB', value: most('peakMiB'), atMost: LIMIT_MIB },
        { name: 'median ms to a 503, in the slowest mix', value: most('refusalMs'), atMost: 100 },
      ],
    };
  },
} satisfies Scenario;
