import { Router, type RouterOptions } from '#routing';
import { figuresOf, routeAll, type Outcome } from './accuracy.js';
import { readDataSets, type DataSet } from './data.js';
import { speedOf } from './speed.js';

const SMALL_NETWORKS = 14;

/** Prints accuracy and speed for every data set in a folder, and accuracy again with each model that is available. */
export async function reportRouting(folder: string, { embeddings, chat }: RouterOptions = {}): Promise<void> {
  // The first request waits for all the cards to be embedded, where a live router would fall back meanwhile.
  const patient = { embeddings, embeddingTimeoutMs: 3_600_000 };
  for (const data of await readDataSets(folder)) {
    const { skills, requests } = data;
    const bare = skills.map((skill) => ({ ...skill, examples: [] }));
    const rows: Record<string, Outcome[]> = {
      'no model': await routeAll(new Router(), skills, requests),
      'no model, no examples': await routeAll(new Router(), bare, requests),
      'no model, three skills': await inThrees(data),
    };
    if (embeddings?.available) {
      const router = new Router(patient);
      rows.embeddings = await routeAll(router, skills, requests);
      rows['embeddings, no examples'] = await routeAll(router, bare, requests);
    }
    if (chat?.available) rows['chat model'] = await routeAll(new Router({ ...patient, chat }), skills, requests);

    console.log(`\n${data.path}: ${skills.length} skills, ${requests.length} requests. Percent, then milliseconds.`);
    console.table(Object.fromEntries(Object.entries(rows).map(([name, outcomes]) => [name, figuresOf(outcomes)])));
    console.table({ '150 skills': await speedOf(data, 150), '1,500 skills': await speedOf(data, 1500) });
  }
}

/** Networks of three skills from far apart in the list, each given its own requests and those that fit no skill. */
async function inThrees({ skills, requests }: DataSet): Promise<Outcome[]> {
  const third = Math.floor(skills.length / 3);
  const outcomes: Outcome[] = [];
  for (let network = 0; network < Math.min(SMALL_NETWORKS, third); network++) {
    const three = [0, 1, 2].map((part) => skills[network + part * third]!);
    const theirs = requests.filter((request) => !request.skill || three.some(({ skill }) => skill === request.skill));
    outcomes.push(...(await routeAll(new Router(), three, theirs)));
  }
  return outcomes;
}
