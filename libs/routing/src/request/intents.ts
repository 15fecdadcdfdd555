import type { Match, Ranking } from '../classifier/ranking.js';
import { hasEffects } from '../skill.js';
import { plainOf } from '../text.js';
import { joined, type Clause } from './clauses.js';
import { lacksDetails, withDayOf } from './details.js';
import { narrates, outranks, partsOf } from './parts.js';
import type { RankedClause, RankedRequest, Reading, Wish } from './reading.js';
import { isRefusal, refusedBy } from './refusals.js';
import { DECLINES, HEDGES, RETRACTS } from './wording.js';

/** Finds what a request asks for and what it declines. */
export function readIntents(request: RankedRequest): Reading {
  const { clauses } = request;
  const refusals = clauses.filter((clause) => isRefusal(clause, clauses));
  const { wishes, declined } = readClauses(request, refusals);
  const retracted = clauses.some(({ text }) => RETRACTS.test(plainOf(text)));
  // A condition, or a "don't" that could not be pinned on any skill, may still be about one with effects.
  const hedged = clauses.some((clause) => !refusals.includes(clause) && hedges(clause));
  const isContested = ({ skill }: Match) => retracted || (hedged && hasEffects(skill));
  return { wishes: wishes.map((wish) => (isContested(wish.match) ? { ...wish, contested: true } : wish)), declined };
}

function readClauses({ text, whole, clauses }: RankedRequest, refusals: readonly RankedClause[]): Reading {
  const declined = refusals.flatMap(({ ranking }) => refusedBy(ranking));
  const isDeclined = ({ skill }: Match) => declined.some((match) => match.skill === skill);
  const others = clauses.filter((clause) => !refusals.includes(clause));

  const parts = partsOf(others);
  const wanted = parts.filter(({ match }) => !isDeclined(match));
  if (refusals.length === 0 && (parts.length < 2 || outranks(whole, parts))) {
    // Talk around a request can drown it, and then the one clause that asks for something speaks for the whole.
    const [only] = parts;
    const ranking = only && (!whole.best || others.some(narrates)) && parts.length === 1 ? only.lead.ranking : whole;
    return { wishes: ranking.best ? [wishOf(ranking, ranking.best, text)] : [], declined: [] };
  }
  if (wanted.length > 0) {
    const context = others.slice(0, others.indexOf(parts[0]!.lead));
    const wishes = wanted.map((part) => {
      const { skill } = part.match;
      const own = lacksDetails(joined(part.clauses), skill)
        ? text
        : withDayOf(text, joined([...context, ...part.clauses]), skill);
      const wish = wishOf(part.lead.ranking, part.match, own);
      return { ...wish, words: part.lead.text, rivals: wish.rivals.filter((rival) => !isDeclined(rival)) };
    });
    return { wishes, declined };
  }
  // "Book a seat, but don't book first class" and "Book a seat. No, don't book it" look alike from here.
  const asking = others.findLast((clause) => clause.ranking.best && !narrates(clause));
  const match = asking?.ranking.best;
  if (!asking || !match) return { wishes: [], declined };
  const hasLastWord = !hasEffects(match.skill) && clauses.indexOf(asking) > clauses.indexOf(refusals.at(-1)!);
  return {
    wishes: [{ ...wishOf(asking.ranking, match, text), contested: isDeclined(match) && !hasLastWord }],
    declined: declined.filter(({ skill }) => skill !== match.skill),
  };
}

const wishOf = ({ matches }: Ranking, match: Match, text: string): Wish => ({
  match,
  rivals: matches.filter((rival) => rival !== match),
  words: text,
  text,
});

const hedges = ({ text }: Clause) => [DECLINES, HEDGES].some((wording) => wording.test(plainOf(text)));
