import type { Server } from '../lab.js';
import { workflow } from '../load/callers.js';
import { runRound } from '../load/round.js';
import { alternate, type Scenario } from '../scenario.js';

const CALLS = 9;

export default {
  title: `A workflow of ${CALLS} calls to echo, each given the answer of the last, 64 connections`,
  async run(lab) {
    const [url] = await Promise.all([lab.rookery.urlOf('orchestrator'), lab.rookery.urlOf('echo')]);
    const steps = Array.from({ length: CALLS }, (_, n) => ({
      id: `s${n}`,
      skill: 'echo',
      needs: n ? [`s${n - 1}`] : [],
      input: n ? `\${steps.s${n - 1}.text}` : '${input.text}',
    }));
    const body = { description: 'Echoes an echo', steps, output: `\${steps.s${CALLS - 1}.text}` };
    await lab.network.json('/api/v1/workflows/chain', { url, method: 'PUT', body });

    // A run counts only with the tasks of all its calls.
    const server: Server = { ...lab.rookery, countTasks: async () => (await lab.rookery.countTasks!()) / CALLS };
    const binding = workflow('chain', (text) => 'Hello! You said: '.repeat(CALLS) + text);
    const rows = await alternate(lab, runRound, {
      Rookery: { server, binding, connections: 64, tokens: await lab.tokens() },
    });
    return { rows, targets: [] };
  },
} satisfies Scenario;
