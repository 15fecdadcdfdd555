import MiniSearch from 'minisearch';
import type { IndexedPassage, Passage } from './passage.js';
import { type QueryWord, termsOf } from './terms.js';

export interface Matches {
  /** The best, in the order of their documents. */
  passages: Passage[];
  /** The query's words that no passage has. */
  unmentioned: string[];
}

interface Candidate {
  position: number;
  score: number;
  /** A bit for each of the query's words that it has. */
  set: bigint;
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

  search(words: QueryWord[], limit: number, cutoff: number): Matches {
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
    const ranked = [...tallies]
      .filter(([, { had, credit }]) => credit > total - had)
      .map(([position, { credit, rank, set }]) => ({ position, set, score: credit * Math.sqrt(rank) }))
      .sort((a, b) => b.score - a.score);
    const passages = bestOf(ranked, limit, cutoff)
      .sort((a, b) => a.position - b.position)
      .map(({ position }) => {
        const { about: _about, ...passage } = this.passages[position]!;
        return passage;
      });
    return { passages, unmentioned };
  }
}

/** "Risks in schools" is no match for "risks of AI in medicine" beside a passage that has all of its words and more. */
function bestOf(ranked: Candidate[], limit: number, cutoff: number): Candidate[] {
  const sets = [...new Set(ranked.map(({ set }) => set))];
  const best: Candidate[] = [];
  for (const candidate of ranked) {
    const { set, score } = candidate;
    if (best.length >= limit || score < (best[0]?.score ?? 0) * cutoff) break;
    if (!sets.some((other) => other !== set && (other & set) === set)) best.push(candidate);
  }
  return best;
}
