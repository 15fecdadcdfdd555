import type { RoutableSkill, Router } from '#routing';
import type { LabelledRequest } from './data.js';

export interface Outcome {
  readonly inScope: boolean;
  readonly firstIsRight: boolean;
  readonly confidence: number;
  /** The right skill, and no other, was run or offered first; or nothing was, when nothing fits. */
  readonly right: boolean;
  readonly asked: boolean;
  readonly fellBack: boolean;
}

export async function routeAll(router: Router, skills: readonly RoutableSkill[], requests: readonly LabelledRequest[]) {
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
export function figuresOf(outcomes: readonly Outcome[]) {
  const percent = (part: number, whole: number) => Math.round((1000 * part) / whole) / 10;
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
