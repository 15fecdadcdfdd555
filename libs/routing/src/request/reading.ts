import type { Match, Ranking } from '../classifier/ranking.js';
import type { Clause } from './clauses.js';

/** A request and its parts, each ranked against the cards. */
export interface RankedRequest {
  readonly text: string;
  readonly whole: Ranking;
  readonly clauses: readonly RankedClause[];
}

export interface RankedClause extends Clause {
  readonly ranking: Ranking;
}

/** One thing that a request seems to ask for, and the skills that match it. `decide` makes an `Intent` of it. */
export interface IntentMatch {
  readonly match: Match;
  /** The other skills that the same words might mean, best first. */
  readonly rivals: readonly Match[];
  /** The words that ask for it, and the `text` that its agent needs, which may be more. */
  readonly words: string;
  readonly text: string;
  /** Whether it comes from the last turn and not from this one's words. */
  readonly carried?: boolean;
  /** Whether it is carried only because the words belong nowhere else. */
  readonly stays?: boolean;
  /** Whether the match is too weak to run unasked. */
  readonly doubtful?: boolean;
}

export interface Reading {
  readonly intents: readonly IntentMatch[];
  readonly declined: readonly Match[];
}
