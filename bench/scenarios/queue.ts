import probe from '../../apps/agents/probe/src/main.js';
import { sleeping } from '../load/callers.js';
import { overload, type Scenario } from '../scenario.js';

export default {
  title: 'An agent that can take 500 tasks a second, offered ten times as many',
  async run(lab) {
    const replica = await lab.network.spawnReplica(probe, { MAX_CONCURRENT_RUNS: '100', MAX_QUEUED_TASKS: '500' });
    const server = { ...lab.rookery, urlOf: async () => replica.url };
    const load = { server, binding: sleeping(200), tokens: await lab.tokens() };
    return overload(lab, load, lab.effort.smoke ? [100, 700] : [100, 5200]);
  },
} satisfies Scenario;
