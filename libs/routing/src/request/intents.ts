import type { Match, Ranking } from '../classifier/ranking.js';
import { joined } from './clauses.js';
import { lacksDetails, withDayOf } from './details.js';
import { narrates, outranks, partsOf } from './parts.js';
import type { IntentMatch, RankedRequest, Reading } from './reading.js';
import { isRefusal, refusedBy } from './refusals.js';

/** Finds what a request asks for and what it declines. */
export function readIntents({ text, whole, clauses }: RankedRequest): Reading {
  const refusals = clauses.filter((clause) => isRefusal(clause, clauses));
  const declined = refusals.flatMap(({ ranking }) => refusedBy(ranking));
  const isDeclined = ({ skill }: Match) => declined.some((match) => match.skill === skill);
  const others = clauses.filter((clause) => !refusals.includes(clause));

  const parts = partsOf(others);
  const wanted = parts.filter(({ match }) => !isDeclined(match));
  if (refusals.length === 0 && (parts.length < 2 || outranks(whole, parts))) {
    // Talk around a request can drown it, and then the one clause that asks for something speaks for the whole.
    const [only] = parts;
    const ranking = only && (!whole.best || others.some(narrates)) && parts.length === 1 ? only.lead.ranking : whole;
    if (ranking.best) return { intents: [intentOf(ranking, ranking.best, text)], declined: [] };
    return {
      intents: whole.doubtful ? [{ ...intentOf(whole, whole.doubtful, text), doubtful: true }] : [],
      declined: [],
    };
  }
  if (wanted.length > 0) {
    const context = others.slice(0, others.indexOf(parts[0]!.lead));
    const intents = wanted.map((part) => {
      const { skill } = part.match;
      const own = lacksDetails(joined(part.clauses), skill)
        ? text
        : withDayOf(text, joined([...context, ...part.clauses]), skill);
      const detected = intentOf(part.lead.ranking, part.match, own);
      return { ...detected, words: part.lead.text, rivals: detected.rivals.filter((rival) => !isDeclined(rival)) };
    });
    return { intents, declined };
  }
  // "Book a seat, but don't book first class" and "Book a seat. No, don't book it" look alike, so both go on whole.
  const asking = others.findLast((clause) => clause.ranking.best && !narrates(clause));
  const match = asking?.ranking.best;
  if (!asking || !match) return { intents: [], declined };
  return {
    intents: [intentOf(asking.ranking, match, text)],
    declined: declined.filter(({ skill }) => skill !== match.skill),
  };
}

const intentOf = ({ matches }: Ranking, match: Match, text: string): IntentMatch => ({
  match,
  rivals: matches.filter((rival) => rival !== match),
  words: text,
  text,
});
