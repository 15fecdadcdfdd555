import { echoOnAll, type Scenario } from '../scenario.js';

export default {
  title: 'Blocking echo, 64 connections',
  rounds: 5,
  async run(lab) {
    const rows = await echoOnAll(lab, 64);
    const over = (peer: keyof typeof rows, atLeast: number) => {
      return {
        name: `tasks/s over the ${peer}`,
        value: rows.Rookery.tasksPerSecond / rows[peer].tasksPerSecond,
        atLeast,
      };
    };
    return { rows, targets: [over('SDK on PostgreSQL', 12), over('SDK in memory', 2.5)] };
  },
} satisfies Scenario;
