import type { Ranked, RoutableSkill } from './skill.js';

const termsOf = (text: string) =>
  new Set(
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[a-z]+|\p{Script=Han}|[-+*/^]/gu),
  );

/** Ranks skills for a text, from their cards alone. */
export class Classifier<Skill extends RoutableSkill = RoutableSkill> {
  private readonly terms: Set<string>[];

  constructor(private readonly skills: readonly Skill[]) {
    this.terms = skills.map((skill) =>
      termsOf([skill.name, skill.description, ...skill.tags, ...skill.examples].join(' ')),
    );
  }

  /** Every skill, best first. */
  rank(text: string): Ranked<Skill>[] {
    const shares = this.skills.map(() => 0);
    let total = 0;
    for (const term of termsOf(text)) {
      const holders = this.terms.flatMap((terms, index) => (terms.has(term) ? [index] : []));
      const weight = 1 / Math.max(1, holders.length) ** 2;
      total += weight;
      for (const index of holders) shares[index] = (shares[index] ?? 0) + weight;
    }
    return this.skills
      .map((skill, index) => ({ skill, confidence: (shares[index] ?? 0) / (total || 1) }))
      .sort((a, b) => b.confidence - a.confidence);
  }
}
