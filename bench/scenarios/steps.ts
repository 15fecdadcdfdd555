import { fileURLToPath } from 'node:url';
import type { Server } from '../lab.js';
import { stepping, steppingOnDbos } from '../load/callers.js';
import { runRound } from '../load/round.js';
import { ensure } from '../probes.js';
import { alternate, type Scenario, type Target } from '../scenario.js';
import stepper from '../stepper.js';

const CASES = [
  { steps: 1, atLeast: 8 },
  { steps: 3, atLeast: 12 },
  { steps: 9, atLeast: 16 },
];

export default {
  title: 'Tasks of 1, 3 and 9 steps that each wait for their commits, beside DBOS, 64 connections',
  async run(lab) {
    const { url } = await lab.network.spawnReplica(
      stepper,
      {},
      fileURLToPath(new URL('../stepper.js', import.meta.url)),
    );
    const rookery: Server = { ...lab.rookery, urlOf: async () => url };
    const stepRows = new Map([
      [rookery, `rookery.task_events WHERE type = 'step'`],
      [lab.dbos, 'dbos.operation_outputs'],
    ]);
    const load = { connections: 64, tokens: await lab.tokens() };
    const rows: Record<string, object> = {};
    const targets: Target[] = [];
    const counted = new Map<Server, { tasks: number; steps: number }>();
    for (const { steps, atLeast } of CASES) {
      const { Rookery, DBOS } = await alternate(lab, runRound, {
        Rookery: { ...load, server: rookery, binding: stepping(steps) },
        DBOS: { ...load, server: lab.dbos, binding: steppingOnDbos(steps) },
      });
      for (const [server, table] of stepRows) {
        const before = counted.get(server) ?? { tasks: 0, steps: 0 };
        const now = { tasks: await server.countTasks!(), steps: await lab.count(table) };
        ensure(
          now.steps - before.steps === (now.tasks - before.tasks) * steps,
          `${server.name} did not store each step`,
        );
        counted.set(server, now);
      }
      Object.assign(rows, { [`Rookery, ${steps}`]: Rookery, [`DBOS, ${steps}`]: DBOS });
      targets.push({
        name: `tasks/s over DBOS, of ${steps}`,
        value: Rookery.tasksPerSecond / DBOS.tasksPerSecond,
        atLeast,
      });
    }
    return { rows, targets };
  },
} satisfies Scenario;
