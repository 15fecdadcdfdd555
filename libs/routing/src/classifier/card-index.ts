import { fingerprintOf, type RoutableSkill, textsOf } from '../contract/skill.js';
import { VOTES } from './ridge.js';
import { type Term, termsOf } from './terms.js';

/** One text of a card, or all of them summed, as a sparse vector of term counts. */
export interface Passage {
  readonly id: number;
  readonly terms: Int32Array;
  readonly counts: Uint8Array;
  readonly vote: number;
}

export interface IndexedCard {
  /** Its name and tags. */
  readonly labels: readonly Passage[];
  readonly whole: Passage;
  readonly passages: readonly Passage[];
  /** Whether its examples show that a request for it always uses one of its labels. */
  readonly alwaysNamed: boolean;
}

/** How much of a label a text must have to name it. */
export const NAMES = 0.7;

/**
 * An inverted index of cards, which only grows. It holds nothing that depends on which cards go together, so any
 * number of classifiers share it, and a changed card costs the reading of that card alone.
 */
export class CardIndex {
  readonly termIds = new Map<string, number>();
  readonly terms: Term[] = [];
  /** For each term: a passage's id, the term's count there, the next passage's id, and so on. */
  readonly postings: number[][] = [];
  readonly passages: Passage[] = [];
  private readonly cards = new Map<string, IndexedCard>();

  get size(): number {
    return this.cards.size;
  }

  add(skill: RoutableSkill): IndexedCard {
    const fingerprint = fingerprintOf(skill);
    const card = this.cards.get(fingerprint) ?? this.read(skill);
    this.cards.set(fingerprint, card);
    return card;
  }

  private read(skill: RoutableSkill): IndexedCard {
    const texts = textsOf(skill);
    const totals = new Map<number, number>();
    const tally = (text: string) => {
      const ids = Array.from(termsOf(text), ([key, term]) => this.idOf(key, term));
      for (const id of ids) totals.set(id, (totals.get(id) ?? 0) + 1);
      return new Map(ids.map((id) => [id, 1]));
    };
    const labels = [
      this.post(tally(texts.name), VOTES.name),
      ...texts.tags.map((text) => this.post(tally(text), VOTES.tag)),
    ];
    const examples = texts.examples.map((text) => this.post(tally(text), VOTES.example));
    const description = texts.description.map((text) => this.post(tally(text), VOTES.description));
    // An agent's description speaks for all of its skills, so it only tints the whole.
    tally(texts.agentDescription);
    const whole = this.post(totals, VOTES.whole);
    const alwaysNamed = examples.length >= 4 && examples.every((example) => this.names(example, labels));
    return { labels, whole, passages: [...labels, ...examples, ...description, whole], alwaysNamed };
  }

  private names({ terms }: Passage, labels: readonly Passage[]): boolean {
    return labels.some((label) => {
      let all = 0;
      let present = 0;
      for (const id of label.terms) {
        if (this.terms[id]!.role !== 'subject') continue;
        all++;
        if (terms.includes(id)) present++;
      }
      return present > NAMES * all;
    });
  }

  private idOf(key: string, term: Term): number {
    let id = this.termIds.get(key);
    if (id === undefined) {
      id = this.terms.push(term) - 1;
      this.termIds.set(key, id);
      this.postings.push([]);
    }
    return id;
  }

  private post(counts: ReadonlyMap<number, number>, vote: number): Passage {
    const id = this.passages.length;
    for (const [term, count] of counts) this.postings[term]!.push(id, count);
    const passage = {
      id,
      vote,
      terms: new Int32Array(counts.keys()),
      counts: new Uint8Array(counts.values()),
    };
    this.passages.push(passage);
    return passage;
  }
}
