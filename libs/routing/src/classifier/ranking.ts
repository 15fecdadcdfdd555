import type { Ranked, RoutableSkill } from '../contract/skill.js';

export interface Scored<Skill extends RoutableSkill = RoutableSkill> {
  readonly skill: Skill;
  /** A logit: only differences between scores mean anything. */
  readonly score: number;
  /** Whether the text uses the skill's name or one of its tags. */
  readonly named: boolean;
  /** Whether it uses at least part of one, as "water the roses" does of `water_plants`. */
  readonly partlyNamed?: boolean;
}

export interface Match<Skill extends RoutableSkill = RoutableSkill> extends Scored<Skill>, Ranked<Skill> {}

export interface Ranking<Skill extends RoutableSkill = RoutableSkill> {
  /** The skills with any evidence, best first. */
  readonly matches: readonly Match<Skill>[];
  /** The best match, unless it is likelier that none fits. */
  readonly best?: Match<Skill>;
  /** The first match, if it falls so little short of `best` that the user should be asked. */
  readonly doubtful?: Match<Skill>;
}

/** Turns scores into probabilities, with "none fits" competing as one more answer. It must win by more than `doubt`. */
export function rankingOf<Skill extends RoutableSkill>(
  scored: readonly Scored<Skill>[],
  noneScore: number,
  doubt = 0,
): Ranking<Skill> {
  const total = scored.reduce((sum, { score }) => sum + Math.exp(score - noneScore), 1);
  const matches = scored
    .map((match) => Object.assign({}, match, { confidence: Math.exp(match.score - noneScore) / total }))
    .sort((a, b) => b.score - a.score);
  const [first] = matches;
  if (!first || first.score <= noneScore - doubt) return { matches };
  return first.score > noneScore ? { matches, best: first } : { matches, doubtful: first };
}
