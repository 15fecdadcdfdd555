import type { Match, Ranking } from '../classifier/ranking.js';
import { textsOf } from '../contract/skill.js';
import { declines } from './clauses.js';
import { names } from './details.js';
import { standsAlone } from './parts.js';
import type { RankedClause } from './reading.js';

/**
 * Some skills are asked for in the negative ("don't disturb me"), and their examples show it. Yet "I don't need my
 * order" among them is no licence to read "don't cancel" as a request to cancel.
 */
function isAskedInTheNegative({ skill, named }: Match): boolean {
  return textsOf(skill).examples.some((text) => declines({ text }) && (!named || names(text, skill)));
}

export function isRefusal(clause: RankedClause, all: readonly RankedClause[]): boolean {
  if (clause.chained || !declines(clause) || refusedBy(clause.ranking).length === 0) return false;
  const { best } = clause.ranking;
  if (!best || !isAskedInTheNegative(best)) return true;
  const { skill } = best;
  // Beside a request for something else, it is a refusal even so.
  return all.some((other) => !declines(other) && (standsAlone(other)?.skill ?? skill) !== skill);
}

/** "No refund" may fit several skills equally, and rules them all out. */
export function refusedBy({ matches, best }: Ranking): Match[] {
  return matches.filter((match, place) => match === best || (place < 3 && match.named && match.confidence > 0.1));
}
