import type { Match, Ranking } from '../classifier/ranking.js';
import { subjectOf } from '../classifier/terms.js';
import { plainOf } from '../classifier/text.js';
import { hasEffects, textsOf } from '../contract/skill.js';
import { type Clause, hasMoreClauses } from './clauses.js';
import { names } from './details.js';
import type { RankedClause } from './reading.js';
import { INQUIRES, LIMITS, NARRATES } from './wording.js';

/** A clause's skill, and the clauses that go with it. */
interface Part {
  readonly lead: RankedClause;
  readonly match: Match;
  readonly clauses: RankedClause[];
}

/** What a clause needs to count as an intent of its own: less when it names the skill. */
const STANDS_ALONE = { named: 0.4, unnamed: 0.8, subjectWords: 3 };

export const narrates = ({ text }: Clause) => NARRATES.test(plainOf(text));

export function standsAlone({ text, ranking: { best } }: RankedClause): Match | undefined {
  return best && isClear(text, best) ? best : undefined;
}

/** Whether a text asks for the skill in so many words. `unnamed` is the confidence that takes if it does not name it. */
export function isClear(text: string, match: Match, unnamed = STANDS_ALONE.unnamed): boolean {
  if (match.named) return match.confidence >= STANDS_ALONE.named;
  // A bare place name resembles whichever card happens to mention it.
  const substantial = match.partlyNamed || subjectOf(text).length >= STANDS_ALONE.subjectWords || /\d.*\d/.test(text);
  return substantial && match.confidence >= unnamed;
}

/** Each clause that asks for a new skill starts a part; the others add detail to the part before them. */
export function partsOf(clauses: readonly RankedClause[]): Part[] {
  const parts: Part[] = [];
  for (const clause of clauses) {
    const match = narrates(clause) || limits(parts.at(-1), clause) ? undefined : standsAlone(clause);
    const earlier = parts.findLast((part) => part.match.skill === match?.skill);
    if (match && (!earlier || repeats(earlier, clause))) parts.push({ lead: clause, match, clauses: [clause] });
    else (earlier ?? parts.at(-1))?.clauses.push(clause);
  }
  return parts;
}

/** "…, price under 200" is a term of the order before it, whichever card has its words. Effects must not go without it. */
function limits(part: Part | undefined, { text }: Clause): boolean {
  const words = plainOf(text);
  return !!part && hasEffects(part.match.skill) && LIMITS.test(words) && !INQUIRES.test(words);
}

/** The same question of another number, as in "order 1 and order 2". Never for effects, which must not happen twice. */
function repeats({ lead, match }: Part, { text }: Clause): boolean {
  const sameSubject = subjectOf(lead.text).join() === subjectOf(text).join();
  return !hasEffects(match.skill) && sameSubject && /\p{Nd}/u.test(lead.text) && /\p{Nd}/u.test(text);
}

/** Whether one skill is for the whole request, although its parts would suit others. */
export function outranks({ best }: Ranking, parts: readonly Part[]): boolean {
  if (!best) return false;
  const own = parts.filter(({ match }) => match.skill === best.skill);
  if (own.length === 0) return parts.every(({ match }) => match.score < best.score);
  // "Fetch X, then | chart it": its own part is incomplete, and its examples show that it does the rest too.
  const compound = textsOf(best.skill).examples.filter((text) => hasMoreClauses(text, 1));
  const doesToo = ({ match: { skill } }: Part) => !hasEffects(skill) && compound.some((text) => names(text, skill));
  const incomplete = own.some(({ lead }) => !/\p{Nd}/u.test(lead.text));
  return incomplete && parts.every((part) => own.includes(part) || doesToo(part));
}
