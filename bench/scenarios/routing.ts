import { loadSettings, readEnvironment } from '#config';
import { ChatModel, EmbeddingModel } from '#model';
import { accuracyOf } from '../routing/accuracy.js';
import { readDataSets } from '../routing/data.js';
import type { Scenario } from '../scenario.js';

export default {
  title: 'Routing accuracy in percent, on the data folder that ROUTING_DATA names (see docs/routing.md)',
  async run(lab) {
    const environment = readEnvironment();
    const settings = loadSettings({ ...environment, DATABASE_URL: lab.network.databaseUrl });
    const models = { embeddings: new EmbeddingModel(settings), chat: new ChatModel(settings) };
    const rows = {};
    for (const data of environment.ROUTING_DATA ? await readDataSets(environment.ROUTING_DATA) : []) {
      Object.assign(rows, await accuracyOf(data, models));
    }
    return { rows, targets: [] };
  },
} satisfies Scenario;
