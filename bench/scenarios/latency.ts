import { echoOnAll, type Scenario } from '../scenario.js';

export default {
  title: 'Blocking echo, 1 connection',
  async run(lab) {
    const rows = await echoOnAll(lab, 1);
    const value = rows.Rookery.medianMs / rows['SDK on PostgreSQL'].medianMs;
    return { rows, targets: [{ name: 'median latency over the SDK on PostgreSQL', value, atMost: 0.5 }] };
  },
} satisfies Scenario;
