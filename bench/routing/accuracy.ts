import { Router, type RoutableSkill, type RouterOptions } from '#routing';
import type { DataSet, LabelledRequest } from './data.js';

interface Outcome {
  readonly inScope: boolean;
  readonly firstIsRight: boolean;
  readonly confidence: number;
  /** The right skill, and no other, was run or offered first; or nothing was, when nothing fits. */
  readonly right: boolean;
  readonly asked: boolean;
  readonly fellBack: boolean;
}

const SMALL_NETWORKS = 14;

/** A row of figures for each way of routing a data set, including each model that is available. */
export async function accuracyOf(data: DataSet, { embeddings, chat }: RouterOptions) {
  const { name, skills, requests } = data;
  const bare = skills.map((skill) => ({ ...skill, examples: [] }));
  const rows: Record<string, Outcome[]> = {
    'no model': await routeAll(new Router(), skills, requests),
    'no examples': await routeAll(new Router(), bare, requests),
    'three skills': await inThrees(data),
  };
  // The first request waits for all the cards to be embedded, where a live router would fall back meanwhile.
  const patient = { embeddings, embeddingTimeoutMs: 3_600_000 };
  if (embeddings?.available) {
    const router = new Router(patient);
    rows.embeddings = await routeAll(router, skills, requests);
    rows['embeddings, no examples'] = await routeAll(router, bare, requests);
  }
  if (chat?.available) rows['chat model'] = await routeAll(new Router({ ...patient, chat }), skills, requests);
  return Object.fromEntries(Object.entries(rows).map(([way, outcomes]) => [`${name}: ${way}`, figuresOf(outcomes)]));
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

async function routeAll(router: Router, skills: readonly RoutableSkill[], requests: readonly LabelledRequest[]) {
  const known = new Set(skills.map(({ skill }) => skill));
  const outcomes: Outcome[] = [];
  for (const request of requests) {
    const { selected, questions, candidates, notes } = await router.route(request.text, { skills });
    const wanted = request.skill !== null && known.has(request.skill) ? request.skill : '';
    const chosen = [...selected, ...questions.flatMap(({ options }) => options.slice(0, 1))];
    outcomes.push({
      inScope: wanted !== '',
      firstIsRight: candidates[0]?.skill === wanted,
      confidence: candidates[0]?.confidence ?? 0,
      right: chosen.map(({ skill }) => skill).join() === wanted,
      asked: questions.some(({ options }) => options.length > 1),
      fellBack: notes.length > 0,
    });
  }
  return outcomes;
}

/** In percent. */
function figuresOf(outcomes: readonly Outcome[]) {
  const percent = (part: number, whole: number) => (100 * part) / whole;
  const rate = (some: readonly Outcome[], key: keyof Outcome) =>
    percent(some.filter((one) => one[key]).length, some.length);
  const inScope = outcomes.filter((outcome) => outcome.inScope);
  const outOfScope = outcomes.filter((outcome) => !outcome.inScope);

  // Expected calibration error: how far confidence is from accuracy, in ten bands of confidence.
  const gaps = new Map<number, number>();
  for (const { confidence, firstIsRight } of outcomes) {
    const band = Math.floor(confidence * 10);
    gaps.set(band, (gaps.get(band) ?? 0) + confidence - Number(firstIsRight));
  }
  const gap = [...gaps.values()].reduce((sum, value) => sum + Math.abs(value), 0);
  return {
    'top-1': rate(inScope, 'firstIsRight'),
    'in-scope accuracy': rate(inScope, 'right'),
    'out-of-scope recall': rate(outOfScope, 'right'),
    'toss-ups': rate(inScope, 'asked'),
    'calibration error': percent(gap, outcomes.length),
    'fell back': rate(outcomes, 'fellBack'),
  };
}
