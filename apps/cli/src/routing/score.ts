import type { Routing } from '#api';
import type { LabelledRequest } from './labelled-requests.js';

export type Routed = LabelledRequest & { routing: Routing };
type SkillName = { agent: string; skill: string };

interface Confusion {
  expected: string | null;
  /** What would be run or offered first. */
  got: string[];
  texts: string[];
}

const referenceOf = ({ agent, skill }: SkillName) => `${agent}/${skill}`;

export const isLabelOf = (label: string | null, name?: SkillName): boolean =>
  name !== undefined && (label === name.skill || label === referenceOf(name));

const isRight = ({ skill, routing: { selected } }: Routed) =>
  skill === null ? selected.length === 0 : selected.length === 1 && isLabelOf(skill, selected[0]);

/** The figures of docs/routing.md, as counts, and the confusions, most frequent first. */
export function scoreOf(routed: readonly Routed[]) {
  const inScope = routed.filter(({ skill }) => skill !== null);
  const outOfScope = routed.filter(({ skill }) => skill === null);
  const confusions = new Map<string, Confusion>();
  for (const { text, skill, routing } of routed.filter((each) => !isRight(each))) {
    const got = routing.selected.map(referenceOf);
    const key = JSON.stringify([skill, got]);
    const confusion = confusions.get(key) ?? { expected: skill, got, texts: [] };
    confusion.texts.push(text);
    confusions.set(key, confusion);
  }
  return {
    top1: {
      right: inScope.filter(({ skill, routing }) => isLabelOf(skill, routing.candidates[0])).length,
      of: inScope.length,
    },
    inScope: { right: inScope.filter(isRight).length, of: inScope.length },
    outOfScope: { right: outOfScope.filter(isRight).length, of: outOfScope.length },
    confusions: [...confusions.values()].sort((a, b) => b.texts.length - a.texts.length),
  };
}
