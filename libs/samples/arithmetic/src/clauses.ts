import { SUBJECTS } from '#samples/dialogue';
import type { Sentence, Token } from './tokens.js';

export const SEPARATORS = ['and', 'then', 'stop'] as const;

/** What a clause on another subject may hold: no operation, so nothing that could work on a result. */
const PROSE: Token['kind'][] = [...SEPARATORS, 'word', 'number', 'degrees', 'or', 'of', 'to', 'from', 'by', '的'];
/** What a request for several things may open with. */
const PLANS = /\b(?:today|tomorrow|trip|going to)\b|[今明后]天|出差/;
/** Errands whose verb cannot be an operation. The router leaves those that no agent fits beside the calculation. */
const ERRANDS =
  /\b(?:(?:order|call|play|sing|rent) (?:me|us|an?|some|my)|remind me to|a joke)\b|笑话|外卖|[叫打]个?车|放首|放点|打电话|提醒我/;

/** As in "…, and round it for the ticket", but not "will it rain". */
const REFERS_BACK =
  /\b(?!(?:will|would|is|does|if|whether|book|buy) )[a-z]+ (?:it|that|them)\b|\b(?:result|answer)|它|结果|答案/;

/**
 * The tokens without the clauses that are plainly on another subject. A clause is not set aside for being unknown:
 * in "7 / 2 and drop the decimals" it is a part of the calculation.
 */
export function ownTokens({ text, tokens }: Sentence): Token[] {
  const clauses: Token[][] = [[]];
  for (const token of tokens) {
    if (SEPARATORS.some((kind) => kind === token.kind)) clauses.push([]);
    clauses.at(-1)!.push(token);
  }
  return clauses.flatMap((clause, place) => {
    const said = text.slice(place === 0 ? 0 : clause[0]?.at, clauses[place + 1]?.[0]?.at);
    const elsewhere =
      [SUBJECTS.weather, SUBJECTS.tickets, ERRANDS].some((subject) => subject.test(said)) ||
      (place === 0 && PLANS.test(said));
    const prose = clause.some(({ kind }) => kind === 'word') && clause.every(({ kind }) => PROSE.includes(kind));
    return elsewhere && prose && !REFERS_BACK.test(said) ? [] : clause;
  });
}

/** The first run of words that the vocabulary lacks, as it was written. */
export function unknownIn(tokens: Token[], text: string): string | undefined {
  const start = tokens.findIndex(({ kind }) => kind === 'word');
  if (start < 0) return undefined;
  const end = tokens.findIndex(({ kind, apart }, index) => index > start && (kind !== 'word' || apart));
  const { at = 0, source = '' } = tokens.at(end < 0 ? -1 : end - 1)!;
  return text.slice(tokens[start]?.at, at + source.length);
}
