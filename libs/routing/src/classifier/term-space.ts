import type { CardIndex, IndexedCard, Passage } from './card-index.js';
import { highest, kernel, sharesOf } from './ridge.js';
import { type Term, termsOf, WHOLE_WORD } from './terms.js';

/** What a request's words say for one card. Each is about 0 for nothing and about 1 for a perfect match. */
export interface WordEvidence {
  /** The card's part in rebuilding the request from the nearest passages. */
  share: number;
  /** The request's similarity to the card as a whole. */
  likeness: number;
  /** How much of the request's subject the card mentions. */
  coverage: number;
  /** How many of the request's subject words the card has, each counted by its rarity. It may be well over 1. */
  overlap: number;
  /** How much of the card's name, or of one tag, the request mentions. */
  naming: number;
  /** Whether the request's subject is that name or tag, and nothing else. */
  exact: boolean;
}

const NEIGHBOURS = 48;
const NAME_BOOST = 1.15;

const chainOf = (length: number) => ({
  earlier: new Uint32Array(length),
  rows: new Uint8Array(length),
  values: new Float32Array(length),
});
/** Working space for `similarities`, which is synchronous, so that all term spaces can share it. */
let chain = chainOf(0);

/** The index as one set of cards sees it. Cards outside the set have no influence on any result. */
export class TermSpace {
  /** Each term's squared weight; 0 for one that no card of the set has. */
  private readonly weights: Float32Array;
  /** One over each passage's length; 0 for a passage outside the set. */
  private readonly scales: Float32Array;
  private readonly owners: (IndexedCard | undefined)[];
  /** Each term's latest occurrence in `chain`; 0 for none. */
  private readonly lastSeen: Uint32Array;

  constructor(
    private readonly index: CardIndex,
    private readonly cards: ReadonlySet<IndexedCard>,
  ) {
    this.weights = this.weighTerms();
    this.lastSeen = new Uint32Array(this.weights.length);
    this.scales = new Float32Array(index.passages.length);
    this.owners = Array.from({ length: index.passages.length });
    for (const card of cards) {
      for (const { id, terms, counts } of card.passages) {
        let square = 0;
        for (let at = 0; at < terms.length; at++) square += this.weights[terms[at]!]! * counts[at]! * counts[at]!;
        this.scales[id] = square && 1 / Math.sqrt(square);
        this.owners[id] = card;
      }
    }
  }

  /** Evidence for the cards that own the passages nearest to a text. */
  evidence(text: string): Map<IndexedCard, WordEvidence> {
    const rareWord = this.weightOf(WHOLE_WORD, 1);
    const { cosines, subject, subjectWeight } = this.search(text);
    const neighbours = highest(cosines, NEIGHBOURS).map((id) => this.index.passages[id]!);
    const toRequest = neighbours.map(({ id }) => kernel(cosines[id]!));
    const shares = sharesOf(toRequest, this.similarities(neighbours));

    const evidenceFor = ({ whole, labels }: IndexedCard): WordEvidence => {
      const covered = ({ id }: Passage) => subject[id]! / (subjectWeight || 1);
      const mentioned = (label: Passage) => subject[label.id]! / (this.subjectWeightOf(label) || 1);
      return {
        share: 0,
        likeness: cosines[whole.id]!,
        coverage: covered(whole),
        overlap: subject[whole.id]! / rareWord,
        naming: Math.max(...labels.map(mentioned)),
        exact: labels.some((label) => covered(label) * mentioned(label) > 0.99),
      };
    };
    const evidence = new Map<IndexedCard, WordEvidence>();
    neighbours.forEach(({ id, vote }, at) => {
      const card = this.owners[id]!;
      const found = evidence.get(card) ?? evidenceFor(card);
      found.share += shares[at]! * vote;
      evidence.set(card, found);
    });
    return evidence;
  }

  /** For each passage: its cosine with the text, and the weight of the subject terms that they share. */
  private search(text: string) {
    const { scales } = this;
    const cosines = new Float32Array(scales.length);
    const subject = new Float32Array(scales.length);
    let square = 0;
    let subjectWeight = 0;
    for (const [key, term] of termsOf(text)) {
      const id = this.index.termIds.get(key) ?? this.weights.length;
      const known = this.weights[id];
      // A word that no card has still counts, against all of them.
      const weight = known || this.weightOf(term, 0);
      const asSubject = term.role === 'subject' ? weight : 0;
      square += weight;
      subjectWeight += asSubject;
      if (!known) continue;
      const postings = this.index.postings[id]!;
      for (let at = 0; at < postings.length && postings[at]! < scales.length; at += 2) {
        cosines[postings[at]!]! += weight * postings[at + 1]!;
        subject[postings[at]!]! += asSubject;
      }
    }
    const scale = square && 1 / Math.sqrt(square);
    for (let id = 0; id < cosines.length; id++) cosines[id]! *= scales[id]! * scale;
    return { cosines, subject, subjectWeight };
  }

  /** Each term's occurrences are chained, so that a pair of passages costs only the terms that they share. */
  private similarities(passages: readonly Passage[]): Float32Array {
    const { lastSeen, weights, scales } = this;
    const size = passages.length;
    const matrix = new Float32Array(size * size);
    const dots = new Float64Array(size);
    const capacity = passages.reduce((sum, { terms }) => sum + terms.length, 1);
    if (chain.rows.length < capacity) chain = chainOf(2 * capacity);
    const { earlier, rows, values } = chain;
    let occurrence = 1;
    for (let row = 0; row < size; row++) {
      const { id, terms, counts } = passages[row]!;
      for (let at = 0; at < terms.length; at++, occurrence++) {
        const term = terms[at]!;
        const value = counts[at]! * scales[id]!;
        const weighted = value * weights[term]!;
        for (let other = lastSeen[term]!; other; other = earlier[other]!)
          dots[rows[other]!]! += weighted * values[other]!;
        earlier[occurrence] = lastSeen[term]!;
        rows[occurrence] = row;
        values[occurrence] = value;
        lastSeen[term] = occurrence;
      }
      for (let column = 0; column < row; column++) {
        matrix[row * size + column] = matrix[column * size + row] = kernel(dots[column]!);
      }
      matrix[row * size + row] = 1;
      dots.fill(0);
    }
    for (const { terms } of passages) for (let at = 0; at < terms.length; at++) lastSeen[terms[at]!] = 0;
    return matrix;
  }

  private weighTerms(): Float32Array {
    const holders = new Uint32Array(this.index.terms.length);
    const named = new Uint8Array(holders.length);
    for (const { whole, labels } of this.cards) {
      for (let at = 0; at < whole.terms.length; at++) holders[whole.terms[at]!]!++;
      for (const label of labels) for (const term of label.terms) named[term] = 1;
    }
    const weights = new Float32Array(holders.length);
    for (let id = 0; id < holders.length; id++) {
      if (holders[id])
        weights[id] = this.weightOf(this.index.terms[id]!, holders[id]!) * (named[id] ? NAME_BOOST ** 2 : 1);
    }
    return weights;
  }

  private weightOf({ weight, role }: Term, holders: number): number {
    const { size } = this.cards;
    const rarity = 3 + Math.log((size + 1) / (holders + 1));
    // Many cards show for themselves which words are commonplace. A few cannot, and need telling.
    const trust = role === 'framing' ? (1.2 * size + 4) / (size + 15) : 1;
    return (weight * rarity * trust) ** 2;
  }

  private subjectWeightOf({ terms }: Passage): number {
    return terms.reduce((sum, id) => sum + (this.index.terms[id]!.role === 'subject' ? this.weights[id]! : 0), 0);
  }
}
