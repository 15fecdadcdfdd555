import { normalize } from '#numbers';

/** A normalized request, sorted by what its clauses are about. */
export interface Clauses {
  own: string;
  /** About neither subject, like the opening of "I am off to Wuhan on Friday, book a ticket and check the weather". */
  shared: string;
  foreign: string;
}

/** Nobody types a longer request, and it bounds what each pattern has to search. */
const MAX_LENGTH = 2000;

/** "And" parts clauses only before a verb or a question, so that "Wuhan and Nanjing" stays together. */
const BOUNDARY = new RegExp(
  ",(?! ?(?:\\d{4}|'?\\d\\d)\\b(?![-/年月日号]|\\.\\d))|[;。!?]|(?<!\\b[a-z]{3})\\.(?!\\d)|(?<=\\b[a-z]{3})\\.(?= [a-z])|并且?|然后|顺便|同时|另外|以及|再(?=[查看订帮告买算])|" +
    '\\b(?:and|plus)(?= (?:also|then|please|check|tell|show|give|get|look|find|let|see|book|buy|reserve|calculate|what|how|will|is|can|should|i|the (?:weather|forecast)|a (?:train|ticket))\\b)|\\bthen\\b',
);

/** For picking one's own part out of a request that also asks for something `foreign`. */
export function clausesAbout(text: string, subjects: { own: RegExp; foreign: RegExp }): Clauses {
  const sorted: Record<keyof Clauses, string[]> = { own: [], shared: [], foreign: [] };
  for (const clause of normalize(text.slice(0, MAX_LENGTH).replaceAll('\n', ';')).split(BOUNDARY)) {
    const subject = subjects.own.test(clause) ? 'own' : subjects.foreign.test(clause) ? 'foreign' : 'shared';
    if (clause.trim()) sorted[subject].push(clause.trim());
  }
  return { own: sorted.own.join(', '), shared: sorted.shared.join(', '), foreign: sorted.foreign.join(', ') };
}
