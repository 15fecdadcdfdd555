import type { Match, Ranking } from '../classifier/ranking.js';
import { gistOf, normalize, subjectOf } from '../classifier/terms.js';
import { hasEffects, textsOf } from '../skill.js';
import { declines, hasMoreClauses, joined, type Clause } from './clauses.js';
import { lacksDetails, names, withDayOf } from './details.js';
import { DECLINES, HEDGES, INQUIRES, LIMITS, NARRATES, RETRACTS } from './wording.js';

/** A request and its parts, each ranked against the cards. */
export interface RankedRequest {
  readonly text: string;
  readonly whole: Ranking;
  readonly clauses: readonly RankedClause[];
}

export interface RankedClause extends Clause {
  readonly ranking: Ranking;
}

/** One thing that the user seems to want. */
export interface Wish {
  readonly match: Match;
  /** The other skills that the same words might mean, best first. */
  readonly rivals: readonly Match[];
  /** The words that ask for it, and the `text` that its agent needs, which may be more. */
  readonly words: string;
  readonly text: string;
  /** Whether the request also speaks against it. */
  readonly contested?: boolean;
  /** Whether it comes from the last turn and not from this one's words. */
  readonly carried?: boolean;
}

export interface Reading {
  readonly wishes: readonly Wish[];
  readonly declined: readonly Match[];
}

/** A clause's skill, and the clauses that go with it. */
interface Part {
  readonly lead: RankedClause;
  readonly match: Match;
  readonly clauses: RankedClause[];
}

/** What a clause needs to count as an intent of its own: less when it names the skill. */
const STANDS_ALONE = { named: 0.4, unnamed: 0.8, subjectWords: 3 };

/** Finds what a request asks for and what it declines. */
export function readIntents(request: RankedRequest): Reading {
  const { clauses } = request;
  const refusals = clauses.filter((clause) => isRefusal(clause, clauses));
  const { wishes, declined } = readClauses(request, refusals);
  const retracted = clauses.some(({ text }) => RETRACTS.test(normalize(gistOf(text))));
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

const narrates = ({ text }: Clause) => NARRATES.test(normalize(gistOf(text)));

const hedges = ({ text }: Clause) => [DECLINES, HEDGES].some((wording) => wording.test(normalize(gistOf(text))));

/**
 * Some skills are asked for in the negative ("don't disturb me"), and their examples show it. Yet "I don't need my
 * ticket" among them is no licence to read "don't cancel" as a request to cancel.
 */
function isAskedInTheNegative({ skill, named }: Match): boolean {
  return textsOf(skill).examples.some((text) => declines({ text }) && (!named || names(text, skill)));
}

function isRefusal(clause: RankedClause, all: readonly RankedClause[]): boolean {
  if (clause.chained || !declines(clause) || refusedBy(clause.ranking).length === 0) return false;
  const { best } = clause.ranking;
  if (!best || !isAskedInTheNegative(best)) return true;
  const { skill } = best;
  // Beside a request for something else, it is a refusal even so.
  return all.some((other) => !declines(other) && (standsAlone(other)?.skill ?? skill) !== skill);
}

/** "No ticket" may fit several skills equally, and rules them all out. */
function refusedBy({ matches, best }: Ranking): Match[] {
  return matches.filter((match, place) => match === best || (place < 3 && match.named && match.confidence > 0.1));
}

function standsAlone({ text, ranking: { best } }: RankedClause): Match | undefined {
  if (!best) return undefined;
  if (best.named) return best.confidence >= STANDS_ALONE.named ? best : undefined;
  // A bare "Shanghai" resembles whichever card happens to mention it.
  const substantial = best.hinted || subjectOf(text).length >= STANDS_ALONE.subjectWords || /\d.*\d/.test(text);
  return substantial && best.confidence >= STANDS_ALONE.unnamed ? best : undefined;
}

/** Each clause that asks for a new skill starts a part; the others add detail to the part before them. */
function partsOf(clauses: readonly RankedClause[]): Part[] {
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
  const words = normalize(gistOf(text));
  return !!part && hasEffects(part.match.skill) && LIMITS.test(words) && !INQUIRES.test(words);
}

/** The same question of another number, as in "sin(1) and sin(2)". Never for effects, which must not happen twice. */
function repeats({ lead, match }: Part, { text }: Clause): boolean {
  const sameSubject = subjectOf(lead.text).join() === subjectOf(text).join();
  return !hasEffects(match.skill) && sameSubject && /\p{Nd}/u.test(lead.text) && /\p{Nd}/u.test(text);
}

/** Whether one skill is for the whole request, although its parts would suit others. */
function outranks({ best }: Ranking, parts: readonly Part[]): boolean {
  if (!best) return false;
  const own = parts.filter(({ match }) => match.skill === best.skill);
  if (own.length === 0) return parts.every(({ match }) => match.score < best.score);
  // "Research X, then | write an article": its own part is incomplete, and its examples show that it does the rest too.
  const compound = textsOf(best.skill).examples.filter((text) => hasMoreClauses(text, 1));
  const doesToo = ({ match: { skill } }: Part) => !hasEffects(skill) && compound.some((text) => names(text, skill));
  const incomplete = own.some(({ lead }) => !/\p{Nd}/u.test(lead.text));
  return incomplete && parts.every((part) => own.includes(part) || doesToo(part));
}
