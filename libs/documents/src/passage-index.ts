import MiniSearch from 'minisearch';
import type { IndexedPassage, Passage } from './passage.js';
import { type QueryWord, termsOf } from './terms.js';

export interface Matches {
  /** Best first. A score is relative to the best one's. */
  matches: { passage: Passage; score: number; position: number }[];
  /** The query's words that no passage has. */
  unmentioned: string[];
}

/** How much more a word counts in a heading than in the text below it. */
const HEADING_WEIGHT = 1.3;

/**
 * BM25 ranks passages, but always has a best one. So a passage is a match only if the query's words that it has
 * outweigh those that it lacks, where a word weighs less the more passages have it: in a folder about AI, "AI in
 * farming" finds nothing.
 */
export class PassageIndex {
  private readonly index = new MiniSearch({
    fields: ['about', 'text'],
    tokenize: termsOf,
    processTerm: (term) => term,
    searchOptions: { tokenize: (terms) => terms.split(' '), boost: { about: 2 } },
  });

  private constructor(private readonly passages: IndexedPassage[]) {}

  static async of(passages: IndexedPassage[]): Promise<PassageIndex> {
    const built = new PassageIndex(passages);
    // In slices, so that a large folder does not keep the process from renewing its leases.
    await built.index.addAllAsync(
      passages.map(({ about, text }, id) => ({ id, about, text })),
      { chunkSize: 100 },
    );
    return built;
  }

  search(words: QueryWord[]): Matches {
    const tallies = new Map<number, { had: number; credit: number; rank: number; set: bigint }>();
    const unmentioned: string[] = [];
    let total = 0;
    for (const [place, { word, terms, weight: full }] of words.entries()) {
      const hits = this.index.search(terms.join(' '));
      const weight = full * (1 - hits.length / (this.passages.length + 2));
      total += weight;
      if (hits.length === 0 && word.length > 1) unmentioned.push(word);
      for (const { id, match, score } of hits) {
        const { had = 0, credit = 0, rank = 0, set = 0n } = tallies.get(id) ?? {};
        const inHeading = Object.values(match).some((fields) => fields.includes('about'));
        const earned = inHeading ? weight * HEADING_WEIGHT : weight;
        tallies.set(id, {
          had: had + weight,
          credit: credit + earned,
          rank: rank + score * full,
          set: set | (1n << BigInt(place)),
        });
      }
    }
    const relevant = [...tallies].filter(([, { had, credit }]) => credit > total - had);
    const sets = [...new Set(relevant.map(([, { set }]) => set))];
    // "Risks in schools" is no match for "risks of AI in medicine" beside a passage that has all of its words and more.
    const fullest = new Set(sets.filter((set) => !sets.some((other) => other !== set && (other & set) === set)));
    const ranked = relevant
      .filter(([, { set }]) => fullest.has(set))
      .map(([position, { credit, rank }]) => ({ position, score: credit * Math.sqrt(rank) }))
      .sort((a, b) => b.score - a.score);
    const matches = ranked.map(({ position, score }) => {
      const { about: _about, ...passage } = this.passages[position]!;
      return { passage, position, score: score / ranked[0]!.score };
    });
    return { matches, unmentioned };
  }
}
