import { setTimeout as sleep } from 'node:timers/promises';
import probe from '../../apps/agents/probe/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { ensure, peakMiB, timed } from '../probes.js';
import type { Scenario } from '../scenario.js';
import { MIXES, settled } from '../sharing/memory-mixes.js';
import { Tenant } from '../sharing/tenant.js';
import { startWordyAgent, startWordyGrpcAgent } from '../sharing/wordy-agent.js';

const LIMIT_MIB = 1024;
/** In a container of 1 GiB, Node gives its heap half. */
const CONTAINER = { MEMORY_LIMIT: `${LIMIT_MIB}MiB`, NODE_OPTIONS: `--max-old-space-size=${LIMIT_MIB / 2}` };

/** Asks for something trivial every 20 ms, each time on a new connection. No refusal could come sooner than its answer. */
async function longestWaitMs(tenant: Tenant, during: Promise<unknown>): Promise<number> {
  const done = during.then(
    () => true,
    () => true,
  );
  let longest = 0;
  do longest = Math.max(longest, await timed(() => tenant.attempt('/health/live')));
  while (!(await Promise.race([done, sleep(20, false)])));
  return longest;
}

export default {
  title: 'Large requests, tasks and replies, each mix at a new process with a limit of 1 GiB',
  async run(lab) {
    const { network } = lab;
    const [foreign, overGrpc] = [await startWordyAgent(), await startWordyGrpcAgent()];
    const rows: Record<
      string,
      { served: number; refused: number; peakMiB: number; slowest503Ms: number; longestWaitMs: number }
    > = {};
    let registered: Promise<unknown> | undefined;
    for (const [name, mix] of lab.chosen(MIXES)) {
      const replica = await network.spawnReplica({ probe, orchestrator }[mix.app], {
        ...CONTAINER,
        PUSH_ALLOW_HOSTS: `${foreign.host},${overGrpc.hosts}`,
      });
      const tenant = await Tenant.at(network, replica.url, 'a');
      if (mix.app === 'probe') await network.send('probe', 'Warm up', tenant.options);
      else await (registered ??= Promise.all([foreign, overGrpc].map(({ url }) => tenant.api('agents', { url }))));
      const running = mix.run(tenant).then((outcomes) => settled(network).then(() => outcomes));
      const [outcomes, waitMs] = await Promise.all([running, longestWaitMs(tenant, running)]).catch(
        (cause: unknown) => {
          throw new Error(`${name} failed:\n${replica.output}`, { cause });
        },
      );
      const served = outcomes.filter(Boolean).length;
      rows[name] = {
        served,
        refused: outcomes.length - served,
        peakMiB: await peakMiB(replica),
        slowest503Ms: Math.max(0, ...tenant.refusalsMs),
        longestWaitMs: waitMs,
      };
      await replica.stop();
    }
    foreign.close();
    overGrpc.close();
    const failed = await network.database.query(
      `SELECT FROM rookery.tasks WHERE agent = 'probe' AND state NOT IN ('completed', 'canceled')`,
    );
    ensure(failed.length === 0, 'A task that was accepted did not complete');
    const most = (figure: 'peakMiB' | 'slowest503Ms') => Math.max(...Object.values(rows).map((row) => row[figure]));
    return {
      rows,
      targets: [
        { name: 'peak MiB', value: most('peakMiB'), atMost: LIMIT_MIB },
        { name: 'ms to the slowest 503', value: most('slowest503Ms'), atMost: 100 },
      ],
    };
  },
} satisfies Scenario;
