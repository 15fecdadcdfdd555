import { readEnvironment } from '#config';
import { madeUpDataSet, readDataSets } from '../routing/data.js';
import { speedOf } from '../routing/speed.js';
import type { Scenario, Target } from '../scenario.js';

const MEDIAN_MS_BY_SKILLS = new Map([
  [150, 1],
  [1500, 10],
]);

export default {
  title: 'Model-free routing in milliseconds, on the data folder that ROUTING_DATA names, or on made-up cards',
  async run() {
    const { ROUTING_DATA } = readEnvironment();
    const rows: Record<string, object> = {};
    const targets: Target[] = [];
    for (const data of ROUTING_DATA ? await readDataSets(ROUTING_DATA) : [madeUpDataSet()]) {
      for (const [count, atMost] of MEDIAN_MS_BY_SKILLS) {
        const name = `${data.name}: ${count} skills`;
        const figures = (rows[name] = await speedOf(data, count));
        targets.push({ name: `${name}, median`, value: figures.median, atMost });
      }
    }
    return { rows, targets };
  },
} satisfies Scenario;
