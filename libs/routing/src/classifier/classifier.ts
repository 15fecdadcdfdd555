import type { Ranked, RoutableSkill } from '../skill.js';
import { CardIndex, type IndexedCard } from './card-index.js';
import { rankingOf, type Ranking, type Scored } from './ranking.js';
import { TermSpace, type WordEvidence } from './term-space.js';
import { gistOf } from './terms.js';

// The weights of `scoreOf` and `noneScore` are a logistic regression over networks of 3 to 150 skills with 0 to 10
// examples each, in English and Chinese; see docs/routing.md.
function scoreOf({ share, likeness, coverage, naming }: WordEvidence, examples: number): number {
  return (
    8 * Math.sqrt(Math.max(0, share)) + 5 * Math.sqrt(likeness) + 1.7 * coverage + (0.85 * naming) / (1 + examples)
  );
}

/** The more skills there are, the better the best of them matches by chance. */
const noneScore = (skills: number) => 3.4 + 0.68 * Math.log(Math.max(3, skills));

/** Ranks skills for a text, from their cards alone and with no model. */
export class Classifier<Skill extends RoutableSkill = RoutableSkill> {
  /** Several agents may publish the very same card. */
  private readonly holders = new Map<IndexedCard, Skill[]>();
  private readonly space: TermSpace;

  constructor(
    readonly skills: readonly Skill[],
    index = new CardIndex(),
  ) {
    for (const skill of skills) {
      const card = index.add(skill);
      const holders = this.holders.get(card) ?? [];
      holders.push(skill);
      this.holders.set(card, holders);
    }
    this.space = new TermSpace(index, new Set(this.holders.keys()));
  }

  /** Every skill, best first. */
  rank(text: string): Ranked<Skill>[] {
    const confidences = new Map(this.classify(text).matches.map(({ skill, confidence }) => [skill, confidence]));
    for (const skill of this.skills) if (!confidences.has(skill)) confidences.set(skill, 0);
    return Array.from(confidences, ([skill, confidence]) => ({ skill, confidence }));
  }

  classify(text: string): Ranking<Skill> {
    const scored: Scored<Skill>[] = [];
    for (const [card, evidence] of this.space.evidence(gistOf(text))) {
      for (const skill of this.holders.get(card) ?? []) {
        scored.push({ skill, score: scoreOf(evidence, skill.examples.length), named: evidence.naming > 0.7 });
      }
    }
    return rankingOf(scored, noneScore(this.holders.size));
  }
}
