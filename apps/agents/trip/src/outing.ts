import { Clarification, type Reading } from 'rookery';
import { z } from 'zod';
import { readDay } from '#samples/dates';
import { clausesAbout, refuseIfLong, SUBJECTS } from '#samples/dialogue';
import { DAY_ASKED, Forecast, PlaceAndDay, readPlaceAndDay } from '#samples/forecast';
import { normalize } from '#samples/numbers';
import { findActivity, withoutActivities } from './activities.js';

export const Outing = PlaceAndDay.extend({
  activity: z.string().trim().min(1).max(100).describe('What the person wants to do, in their own words'),
});
export type Outing = z.infer<typeof Outing>;

export const Plan = z.object({ request: Outing, weather_info: Forecast, recommendation: z.string() });
export type Plan = z.infer<typeof Plan>;

const OUTING = /\b(?:plan|advi[cs]e|should i|good (?:day|idea))|适合|建议|计划|规划/;
/** With no activity named, a trip is taken to be for seeing the place. */
const JUST_A_TRIP = /\b(?:trip|outing|visit|tour|day out)\b|旅游|旅行|出游|出行|游玩|行程|[一1]日游|玩/;

export function readOuting(text: string, reading: Reading<Outing>): Partial<Outing> | Clarification<Outing> {
  const { known, missing, answering, language, previous } = reading;
  refuseIfLong(text, language);
  const said = normalize(text);
  const earlier = Plan.safeParse(previous?.data).data?.request;
  const named = findActivity(said);
  // The answer to "what would you like to do?" may be anything.
  if (!named && answering && missing.join() === 'activity' && known.date !== DAY_ASKED) {
    const [activity, day] = [text.trim().slice(0, 100), readDay(text, reading)];
    if (day instanceof Clarification) return new Clarification(day.question, { activity, date: DAY_ASKED });
    return { activity, date: day ?? known.date };
  }

  const trip = JUST_A_TRIP.test(said) ? { en: 'sightseeing', zh: '观光' }[language] : undefined;
  const followsUp = /^(?:那|and\b|what about|how about)|呢|instead/.test(said);
  const activity = named ?? known.activity ?? (followsUp ? earlier?.activity : undefined) ?? trip;
  const where = readPlaceAndDay(
    clausesAbout(withoutActivities(said), OUTING, [SUBJECTS.tickets]),
    reading,
    followsUp ? { location: earlier?.location, date: earlier?.date } : {},
  );
  if (where instanceof Clarification) return new Clarification(where.question, { ...where.understood, activity });
  return { ...where, activity };
}
