import { normalize } from '#samples/numbers';
import { SUBJECTS } from './subjects.js';

/** A normalized request, sorted by what its clauses are about. */
export interface Clauses {
  own: string;
  /** About neither subject, like the opening of "I am off to Wuhan on Friday, book a ticket and check the weather". */
  shared: string;
  foreign: string;
}

/** "And" parts clauses only before a verb or a question, so that "Wuhan and Nanjing" stays together. */
const BOUNDARY = new RegExp(
  ",(?! ?(?:\\d{4}|'?\\d\\d)\\b(?![-/年月日号]|\\.\\d))|[;。!?]|(?<!\\b[a-z]{3})\\.(?!\\d)|(?<=\\b[a-z]{3})\\.(?= [a-z])|并且?|然后|顺便|同时|另外|以及|再(?=[查看订帮告买算])|" +
    '\\b(?:and|plus)(?= (?:also|then|please|check|tell|show|give|get|look|find|let|see|book|buy|reserve|calculate|what|how|will|is|can|should|i|the (?:weather|forecast)|a (?:train|ticket))\\b)|\\bthen\\b',
);

/** For picking one's own part out of a request that also asks for other things. */
export function clausesAbout(text: string, own: RegExp, others = Object.values(SUBJECTS)): Clauses {
  const sorted: Record<keyof Clauses, string[]> = { own: [], shared: [], foreign: [] };
  for (const clause of normalize(text.replaceAll('\n', ';')).split(BOUNDARY)) {
    const subject = own.test(clause) ? 'own' : others.some((other) => other.test(clause)) ? 'foreign' : 'shared';
    if (clause.trim()) sorted[subject].push(clause.trim());
  }
  return { own: sorted.own.join(', '), shared: sorted.shared.join(', '), foreign: sorted.foreign.join(', ') };
}
