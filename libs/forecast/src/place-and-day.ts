import { Clarification, type Reading } from 'rookery';
import { z } from 'zod';
import { readDay, speaksOfTime, whichDay } from '#dates';
import type { Clauses } from '#dialogue';
import { findPlaces, type Mention, placeName } from '#places';

export const PlaceAndDay = z.object({
  location: z.string().trim().min(1).max(100).describe('The city. For a journey, its destination'),
  date: z.string().max(100).optional().describe('YYYY-MM-DD. The default is today'),
});
export type PlaceAndDay = z.infer<typeof PlaceAndDay>;

/**
 * Where and when, from a request's own clauses if they say, and otherwise from the others: in "I go to Wuhan on Friday,
 * what is the weather there?". A follow-up such as "and Nanjing?" keeps the rest from `earlier`.
 */
export function readPlaceAndDay(
  { own, shared, foreign }: Clauses,
  reading: Reading<PlaceAndDay>,
  earlier: Partial<PlaceAndDay> = {},
): Partial<PlaceAndDay> | Clarification<PlaceAndDay> {
  const { language, answering, known } = reading;
  const clauses = [own, shared, foreign];
  const bare = !own && !foreign && (answering ? !known.location : Boolean(earlier.location));
  const end = /出发地|\b(?:origin|departure)\b/.test(own) ? 'from' : 'to';
  const found = clauses.map((text) => placesAt(end, findPlaces(text, { bare })));
  // A name that is not listed beats a listed city only from the request's own clause.
  const places = found.find((each, index) => each.some(({ listed }) => listed || index === 0)) ?? found[1]!;
  const names = [...new Set(places.map(({ name }) => name))];
  const dayIn = (text: string) => readDay(text, reading) ?? (speaksOfTime(text) ? whichDay(language) : undefined);
  // A clause on another subject lends its date only if it is about a place too.
  const day =
    dayIn(own) ??
    readDay(shared, reading) ??
    (found[2]!.length > 0 ? readDay(foreign, reading) : undefined) ??
    dayIn(shared);

  const followsUp = !own || /^(?:那|and\b|what about|how about)|呢|there|那[里边儿]|当地/.test(own);
  const kept = { ...(followsUp && !answering ? earlier : {}), ...known };
  const location = names.length > 1 ? undefined : (names[0] ?? kept.location);
  if (day instanceof Clarification) return new Clarification(day.question, { location });
  const date = day ?? kept.date;
  if (names.length <= 1) return { location, date };
  const choices = names.map((name) => placeName(name, language));
  return new Clarification(
    { en: `Which place: ${choices.join(' or ')}?`, zh: `请问是哪个地方：${choices.join('还是')}？` }[language],
    { location, date },
  );
}

/** Listed cities before other names, and not the other end of a journey unless that is all there is. */
function placesAt(end: Mention['role'], mentions: Mention[]): Mention[] {
  const fitting = mentions.filter(({ role = end }) => role === end);
  const candidates = fitting.length > 0 ? fitting : mentions;
  return candidates.some(({ listed }) => listed) ? candidates.filter(({ listed }) => listed) : candidates;
}
