import type { Ranked, RoutableSkill } from '../skill.js';
import { CardIndex, NAMES, type IndexedCard } from './card-index.js';
import { rankingOf, type Ranking } from './ranking.js';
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

/**
 * When all of a card's examples name it, a request that looks like them but does not is after some other skill, which
 * is not on offer: "the cosine of 60 degrees" in a network that has only sine.
 */
const UNNAMED_DOUBT = 4.5;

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
    const scored = [...this.space.evidence(gistOf(text))].flatMap(([card, evidence]) => {
      const named = evidence.naming > NAMES;
      const suspect = card.alwaysNamed && !named;
      return (this.holders.get(card) ?? []).map((skill) => {
        return {
          skill,
          named,
          suspect,
          familiar: evidence.coverage > 0.95,
          score: scoreOf(evidence, skill.examples.length),
        };
      });
    });
    const [first] = scored.sort((a, b) => b.score - a.score);
    return rankingOf(scored, noneScore(this.holders.size) + (first?.suspect ? UNNAMED_DOUBT : 0));
  }
}
