import { normalize } from '#agent';
import { subjectOf } from '../classifier/terms.js';
import { plainOf } from '../classifier/text.js';
import { type RoutableSkill, textsOf } from '../contract/skill.js';
import { declines } from './clauses.js';
import { narrates, standsAlone } from './parts.js';
import type { RankedClause } from './reading.js';
import { ADDRESSES, ADDS, DAY, INQUIRES, REFINES, STATES } from './wording.js';

/**
 * The clauses that ask for a further thing which none of the `served` skills is for, as in "… and order me a pizza".
 * They are told from mere detail by their grammar, and by words that the skills' cards do not have.
 */
export function unservedIn(clauses: readonly RankedClause[], served: readonly RoutableSkill[]): string[] {
  const leads = served.map((skill) => leadOf(skill, clauses));
  const known = new Set(served.flatMap(vocabularyOf));
  return clauses.flatMap((clause, at) => {
    if (leads.includes(clause) || standsAlone(clause) || declines(clause) || narrates(clause)) return [];
    const words = plainOf(clause.text);
    const joint = at === 0 ? (clauses[1]?.joint ?? '') : clause.joint;
    const isFurther = ADDS.test(normalize(`${joint} ${words}`)) || INQUIRES.test(words) || ADDRESSES.test(words);
    if (!isFurther || !isSentence(clause.text) || STATES.test(words) || REFINES.test(words)) return [];
    return subjectOf(words.replace(DAY, ' ')).some((word) => !known.has(word)) ? [clause.text] : [];
  });
}

/** The clause that is most like the skill. */
function leadOf(skill: RoutableSkill, clauses: readonly RankedClause[]): RankedClause {
  const scoreOf = ({ ranking }: RankedClause) => ranking.matches.find((match) => match.skill === skill)?.score ?? 0;
  return clauses.reduce((best, clause) => (scoreOf(clause) > scoreOf(best) ? clause : best));
}

function vocabularyOf(skill: RoutableSkill): string[] {
  const { name, tags, description, examples } = textsOf(skill);
  return [name, ...tags, ...description, ...examples].flatMap(subjectOf);
}

/** More than one further item of a list, as "Grace" is in "Ada and Grace". */
function isSentence(text: string): boolean {
  const undated = plainOf(text).replace(DAY, ' ');
  if ((undated.match(/\p{sc=Han}/gu)?.length ?? 0) >= 4) return true;
  const words = undated.match(/[a-z']+/g)?.length ?? 0;
  const verbAndName = /^\p{Ll}+ \p{Lu}/u.test(text) && subjectOf(undated).length > 1;
  return verbAndName || (words >= 3 && words > subjectOf(undated).length);
}
