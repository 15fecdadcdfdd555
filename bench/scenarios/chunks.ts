import { chunked } from '../load/callers.js';
import { runRound } from '../load/round.js';
import { alternate, type Scenario } from '../scenario.js';

export default {
  title: 'One task of 2,000 streamed chunks',
  async run(lab) {
    const chunks = lab.effort.smoke ? 50 : 2000;
    const load = { connections: 1, tokens: await lab.tokens() };
    const rows = await alternate(lab, runRound, {
      Rookery: { ...load, server: lab.rookery, binding: chunked(chunks) },
      'Rookery, ten times the chunks': { ...load, server: lab.rookery, binding: chunked(chunks * 10) },
      'SDK on PostgreSQL': { ...load, server: lab.peerOnPostgres, binding: chunked(chunks) },
    });
    const timeOf = (row: keyof typeof rows) => rows[row].medianMs / rows.Rookery.medianMs;
    return {
      rows,
      targets: [
        { name: 'speed over the SDK on PostgreSQL', value: timeOf('SDK on PostgreSQL'), atLeast: 20 },
        { name: 'time for ten times the chunks', value: timeOf('Rookery, ten times the chunks'), atMost: 12 },
      ],
    };
  },
} satisfies Scenario;
