import { jsonRpc } from '../load/callers.js';
import { overload, type Scenario } from '../scenario.js';

export default {
  title: 'Echoes over ten and a hundred times the connections that saturate the machine',
  async run(lab) {
    const load = { server: lab.rookery, binding: jsonRpc, tokens: await lab.tokens() };
    return overload(lab, load, lab.effort.smoke ? [8, 80] : [64, 640, 6400]);
  },
} satisfies Scenario;
