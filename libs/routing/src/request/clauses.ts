import { normalize } from '#agent';
import { subjectOf } from '../classifier/terms.js';
import { DECLINES, USES_RESULTS } from './wording.js';

export interface Clause {
  /** Its own words, as they were typed. */
  readonly text: string;
  /** The punctuation and conjunctions between it and the clause before. */
  readonly joint: string;
  /** Whether it is several clauses, of which a later one works on the results of the earlier. */
  readonly chained?: boolean;
}

/** Beyond these a text is a document, in which a sentence is not a request of its own. */
const MAX_LENGTH = 1000;
const MAX_CLAUSES = 16;

const QUOTED = /"[^"]*"|“[^“”]*”|「[^「」]*」|《[^《》]*》|`[^`]*`|(?<!\w)'[^']*'(?!\w)|[(（][^()（）]*[)）]/gu;
/** What a colon introduces is material, as in "Translate this: book a table and call a taxi". */
const COLON = /(?<!\d)[:：](?!\/\/)|[:：](?=\s)/u;
const DATE_OR_TIME = /\d+(?:[-/.]\d+){2}|\b\d\d?\/\d\d?\b|\d\d?:\d\d|(?<=\d) ?[ap]m\b/g;
const BREAK = [
  /[;；。！？?、\n]|(?<![\d)])!|[.．](?=\s)|(?<!\p{Nd})[,，]|[,，](?!\p{Nd})|\s[-–—&]\s(?=\p{L}{4})|—|(?<=\p{sc=Han})\s(?=\p{sc=Han})/u,
  /\b(?:and|then|also|but|as well as|after that|plus(?= the\b))\b|(?<=\s)(?=(?:without|instead of|rather than|just|only)\s)/u,
  /并且?|然后|顺便|同时|另外|以及|还有|接着|但是|(?<![方之总求的暖温])和|再(?=[帮给查算订告把])|(?=只[要查需想看]|查一?下|看看)/u,
]
  .map(({ source }) => source)
  .join('|');
const JOINT = new RegExp(String.raw`(?<!\s)\s*(?:(?:${BREAK})\s*)+`, 'giu');

/** The instruction before a colon, or the first sentence of a document; undefined for any other text. */
export function headOf(text: string): string | undefined {
  const opening = text.trimStart().slice(0, MAX_LENGTH + 1);
  const end = opening.search(COLON);
  if (end > 0 && end < 200) return opening.slice(0, end);
  return opening.length > MAX_LENGTH ? opening.slice(0, 200).split(/[\n。？?]|\.\s/u, 1)[0] : undefined;
}

/** Cuts a request wherever a new intent could begin. Whether one does is for the cards to say. */
export function clausesOf(request: string): Clause[] {
  const text = request.trim();
  if (text.length > MAX_LENGTH) return [{ text, joint: '' }];
  const masked = text.replace(QUOTED, (quoted) => '_'.repeat(quoted.length));

  const clauses: Clause[] = [];
  let start = 0;
  let joint = '';
  for (const { 0: found, index } of [...masked.matchAll(JOINT), { 0: '', index: text.length }]) {
    if (index > start) {
      const clause = { text: text.slice(start, index), joint };
      const before = clauses.at(-1);
      if (before && belongTogether(before, clause))
        clauses.splice(-1, 1, { ...before, text: joined([before, clause]) });
      else clauses.push(clause);
      joint = '';
    }
    joint += found;
    start = index + found.length;
  }
  return clauses.length > MAX_CLAUSES || clauses.length === 0 ? [{ text, joint: '' }] : chain(clauses);
}

/** Whether a text has more clauses than `count`, or any that build on others. */
export const hasMoreClauses = (text: string, count: number): boolean =>
  clausesOf(text).some(({ chained }, at) => chained || at >= count);

export const joined = (clauses: readonly Clause[]): string =>
  clauses.map(({ text, joint }, at) => (at === 0 ? text : joint + text)).join('');

export const declines = ({ text }: Pick<Clause, 'text'>): boolean =>
  DECLINES.test(normalize(text.slice(0, 200).replace(QUOTED, ' ').split(COLON, 1)[0] ?? ''));

/** A clause that uses results cannot run beside the clauses that make them, so they become one. */
function chain(clauses: readonly Clause[]): Clause[] {
  const last = clauses.findLastIndex(({ text }) => USES_RESULTS.test(normalize(text)));
  const linked = clauses.slice(0, last + 1);
  if (last < 1 || linked.some(declines)) return [...clauses];
  return [{ text: joined(linked), joint: '', chained: true }, ...clauses.slice(last + 1)];
}

/** Figures that only a comma sets off, as in "on Jan 5, 28" or "2027-01-05, the invoice", look like sums and are detail. */
function belongTogether(before: Clause, clause: Clause): boolean {
  return !/\p{L}/u.test(clause.joint) && (isFigures(before) || isFigures(clause));
}

function isFigures({ text }: Clause): boolean {
  const words = normalize(text);
  return /^(?:(?:on|at|for) )?'?\d/.test(words) && subjectOf(words.replace(DATE_OR_TIME, ' ')).length === 0;
}
