import { subjectOf } from '../classifier/terms.js';
import { normalize, plainOf } from '../text.js';
import { declines } from './clauses.js';
import type { RankedClause } from './reading.js';
import { ADDS, OPENS_ERRAND } from './wording.js';

/**
 * The clauses that ask for a further thing which no skill fits, as in "… and order me a pizza". Most clauses that fit
 * nothing are mere detail, so only those count that are worded as an errand and joined on as one.
 */
export function unservedIn(clauses: readonly RankedClause[]): string[] {
  return clauses.flatMap((clause, at) => {
    if (clause.ranking.best || declines(clause)) return [];
    const joint = clause.joint + (clauses[at + 1]?.joint ?? '');
    const words = plainOf(clause.text);
    const isErrand = OPENS_ERRAND.test(words) && subjectOf(words).length > 0;
    return isErrand && ADDS.test(normalize(`${joint} ${words}`)) ? [clause.text] : [];
  });
}
