import { type Ranked, type RoutableSkill, textsOf } from '../contract/skill.js';
import { CardIndex, type IndexedCard, NAMES } from './card-index.js';
import { type Ranking, rankingOf } from './ranking.js';
import { doubtAbout, orderingCredit, overlapCredit } from './sparse-cards.js';
import { TermSpace, type WordEvidence } from './term-space.js';
import { labelsOf, subjectOf } from './terms.js';
import { gistOf, wordCountOf } from './text.js';

/** For a request that is a card's very name or tag, which tells little in a regression because it is rare. */
const EXACT_CREDIT = 1.5;

// The weights of `scoreOf` and `noneScore` are a logistic regression over networks of 3 to 150 skills with 0 to 10
// examples each, in English and Chinese; see docs/routing.md.
function scoreOf({ share, likeness, coverage, naming, exact, overlap }: WordEvidence, examples: number): number {
  const resemblance = 6.2 * Math.sqrt(Math.max(0, share)) + 6.5 * Math.sqrt(likeness) + 2.25 * coverage;
  return resemblance + (1.4 * naming) / (1 + examples) + overlapCredit(overlap, examples) + (exact ? EXACT_CREDIT : 0);
}

/** The more skills there are, the better the best of them matches by chance. */
const noneScore = (skills: number) => 3.5 + 0.74 * Math.log(Math.max(3, skills));

/**
 * When all of a card's examples name it, a request that looks like them but does not is after some other skill, which
 * is not on offer: "export the invoices" in a network that can only import them.
 */
const UNNAMED_DOUBT = 4.5;

/** After an order such as "Research …" may come any words at all, so those that no card has say little against it. */
const ORDER_CREDIT = 2;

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
    const gist = gistOf(text);
    const scored = this.score(gist);
    const [first] = scored;
    const card = { overlap: first?.overlap ?? 0, examples: first?.skill.examples.length ?? 0 };
    const words = wordCountOf(gist);
    const none = noneScore(this.holders.size) + orderingCredit(card, words);
    if (first?.suspect) return rankingOf(scored, none + UNNAMED_DOUBT);
    const ordered = first?.named && first.score < none + ORDER_CREDIT && this.opensWith(gist, first.skill);
    const doubt = doubtAbout(card, words, this.holders.size);
    return rankingOf(scored, ordered ? none - ORDER_CREDIT : none, doubt);
  }

  /** The skills with any evidence, best first. */
  private score(text: string) {
    const scored = [];
    for (const [card, evidence] of this.space.evidence(text)) {
      const { naming, overlap } = evidence;
      const [named, partlyNamed] = [naming > NAMES, naming > 0.25];
      const suspect = card.alwaysNamed && !named;
      for (const skill of this.holders.get(card) ?? [])
        scored.push({ skill, named, partlyNamed, suspect, overlap, score: scoreOf(evidence, skill.examples.length) });
    }
    return scored.sort((a, b) => b.score - a.score);
  }

  /** Whether the text opens with the skill's name or a tag, as some of its examples do. */
  private opensWith(text: string, skill: Skill): boolean {
    const opens = (words: string[], label: string[]) => label.every((word, at) => word === words[at]);
    const words = subjectOf(text);
    const label = labelsOf(skill).find((label) => opens(words, label));
    return label !== undefined && textsOf(skill).examples.some((example) => opens(subjectOf(example), label));
  }
}
