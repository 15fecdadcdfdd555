import { Clarification, type Reading } from 'rookery';
import { z } from 'zod';
import { readDay, speaksOfTime, withoutDays } from '#samples/dates';
import type { Clauses } from '#samples/dialogue';
import {
  belongsTo,
  cityNamed,
  findPlaces,
  isRegion,
  type Mention,
  placeName,
  withoutCommonWords,
} from '#samples/places';
import { PLAIN_WORDS } from './plain-words.js';
import { mayNameDay } from './unread-day.js';

export const PlaceAndDay = z.object({
  location: z.string().trim().min(1).max(100).describe('The city. For a journey, its destination'),
  date: z.string().max(100).optional().describe('YYYY-MM-DD. The default is today'),
});
export type PlaceAndDay = z.infer<typeof PlaceAndDay>;

/** The `date` of a request whose day has been asked for. Today is no longer its default. */
export const DAY_ASKED = '';

/** A remark on the last answer, whose words are no place's name: "Why?", "That is wrong". */
const REMARKS = /^(?:why|how(?! about))\b|\b(?:that|this|it)(?: is| was|'s)\b|为什么/;

const WHICH_DAY = {
  en: 'Which day is that for? Please say "today", or give a date as YYYY-MM-DD.',
  zh: '请问是哪一天？请回答“今天”，或给出日期（年-月-日）。',
};

/**
 * Where and when, from a request's own clauses if they say, and otherwise from the others: in "I go to Wuhan on Friday,
 * what is the weather there?". A follow-up such as "and Nanjing?" keeps the rest from `earlier`.
 * The day is left to its default, or kept, unless words that went unread seem to name another.
 */
export function readPlaceAndDay(
  { own, shared, foreign }: Clauses,
  reading: Omit<Reading<PlaceAndDay>, 'missing'>,
  earlier: Partial<PlaceAndDay> = {},
): Partial<PlaceAndDay> | Clarification<PlaceAndDay> {
  const { language, answering, known } = reading;
  const clauses = [own, shared, foreign];
  const mayBeName = answering
    ? !known.location && known.date !== DAY_ASKED
    : Boolean(earlier.location) && !REMARKS.test(shared);
  const bare = !own && !foreign && mayBeName;
  const end = /出发地|\b(?:origin|departure)\b/.test(own) ? 'from' : 'to';
  const mentions = clauses.map((text) => findPlaces(text, { bare }));
  // Beside a place that is sure, a name that speaks of a time is no other place: "in summer", 那情人节呢.
  const hasPlace = Boolean(known.location ?? earlier.location) || mentions.flat().some(({ listed }) => listed);
  // Nor is a region before its city: "in Pudong, Shanghai".
  const hasBareCity = shared.split(', ').some(cityNamed);
  const isPlace = ({ name, listed }: Mention) =>
    listed || !((hasPlace && speaksOfTime(name)) || (hasBareCity && isRegion(name)));
  const found = mentions.map((each) => placesAt(end, each.filter(isPlace)));
  // A name that is not listed beats a listed city only from the request's own clause.
  const places = found.find((each, index) => each.some(({ listed }) => listed || index === 0)) ?? found[1]!;
  const names = [...new Set(places.map(({ name }) => name))];
  const unread = (text: string) => (mayNameDay(text, names) ? DAY_ASKED : undefined);
  // A clause on another subject lends its date only if it is about a place too.
  const lent = found[2]!.length > 0 ? foreign : '';
  const day =
    readDay(own, reading) ??
    unread(own) ??
    readDay(shared, reading) ??
    readDay(lent, reading) ??
    unread(shared) ??
    unread(lent);

  const followsUp = !own || /^(?:那|and\b|what about|how about)|呢|there|那[里边儿]|当地/.test(own);
  const kept = { ...(followsUp && !answering ? earlier : {}), ...known };
  const location = names.length > 1 ? undefined : names[0] ? withRegion(names[0], own, shared) : kept.location;
  if (day instanceof Clarification) return new Clarification(day.question, { location, date: DAY_ASKED });
  const date = day ?? kept.date;
  if (date === DAY_ASKED) return new Clarification(WHICH_DAY[language], { location, date });
  if (names.length <= 1) return { location, date };
  const choices = names.map((name) => placeName(name, language));
  return new Clarification(
    { en: `Which place: ${choices.join(' or ')}?`, zh: `请问是哪个地方：${choices.join('还是')}？` }[language],
    { location, date },
  );
}

/** "Paris, Texas": the comma has made a clause of the region. A listed city's own region is left out. */
function withRegion(name: string, own: string, shared: string): string {
  const city = cityNamed(name);
  // In Chinese, what follows a city is a part of it.
  const spellings = city?.names.filter((each) => each !== city.zh) ?? [name.toLowerCase()];
  if (!spellings.some((each) => own.endsWith(each))) return name;
  const isRegionIn = (clause: string, { name }: Mention) =>
    !speaksOfTime(name) &&
    !name.split(' ').every((word) => PLAIN_WORDS.has(word.toLowerCase())) &&
    clause.startsWith(name.toLowerCase()) &&
    !/\p{L}/u.test(withoutCommonWords(withoutDays(clause.slice(name.length))));
  const [region] = shared
    .split(', ')
    .flatMap((clause) => findPlaces(clause, { bare: true }).filter((place) => isRegionIn(clause, place)));
  return !region || (city && belongsTo(city, region.name)) ? name : `${name}, ${region.name}`;
}

/** Listed cities before other names, and not the other end of a journey unless that is all there is. */
function placesAt(end: Mention['role'], mentions: Mention[]): Mention[] {
  const fitting = mentions.filter(({ role = end }) => role === end);
  const candidates = fitting.length > 0 ? fitting : mentions;
  return candidates.some(({ listed }) => listed) ? candidates.filter(({ listed }) => listed) : candidates;
}
