import { Clarification, NOT_CONFIRMED, type Reading, TaskRejection } from 'rookery';
import { z } from 'zod';
import { readDay } from '#samples/dates';
import { clausesAbout, refuseIfLong, SUBJECTS } from '#samples/dialogue';
import { findPlaces, type Mention } from '#samples/places';
import { isMention, isPlainOrder, isSideQuestion } from './plain-order.js';
import { WORDING } from './wording.js';

const city = z
  .string()
  .trim()
  .regex(/^\P{Cc}{1,100}$/u, 'expected the name of a city');

/** Strict, so that a field such as `passengers` is refused instead of getting one seat. */
export const Journey = z.strictObject({
  from: city.describe('The city of departure'),
  to: city.describe('The city of arrival'),
  date: z.string().max(100).describe('The day of travel, as YYYY-MM-DD'),
  time: z
    .enum(['morning', 'afternoon', 'evening'])
    .optional()
    .describe('When to leave. The default is the first train with a seat'),
  confirm: z.boolean().optional().describe('Show the train and its price, and book only after a yes'),
});
export type Journey = z.infer<typeof Journey>;

const TIMES = [
  ['morning', /\bmorning\b|[上早]午|早[上晨]|[今明一]早/],
  ['afternoon', /\b(?:after)?noon\b|[下中]午/],
  ['evening', /\b(?:evening|(?:to)?night)\b|晚上|傍晚|夜[车里间]|[今明]晚/],
] as const;
const NOT_BY_TRAIN =
  /\b(?:flights?|fly|plane|air|bus|coach|ferry|taxi|hotel|room|table)\b|飞|机票|航班|汽车|大巴|船票|门票|电影票|酒店|宾馆/;
const BY_TRAIN = /\b(?:train|rail|(?<!(?:flight|plane|air|bus|coach|ferry) )ticket)|火车|高铁|动车|[订买的张]车?票/;
const GIVES_UP = /^(?:no\W*$|(?:no\W+)?(?:never ?mind|forget it|cancel|stop)\b|算了|不[订买要用]了|取消)/;

export function readJourney(text: string, reading: Reading<Journey>): Partial<Journey> | Clarification<Journey> {
  const { known, answering, language } = reading;
  refuseIfLong(text, language);
  const { own, shared, foreign } = clausesAbout(text, SUBJECTS.tickets);
  const said = [own, shared].filter(Boolean).join(', ');
  if (NOT_BY_TRAIN.test(said) && !BY_TRAIN.test(said)) {
    throw new TaskRejection(WORDING[language].onlyTrains, { code: 'out_of_scope' });
  }
  const places = findPlaces(said);
  if (answering && GIVES_UP.test(said) && places.length === 0)
    throw new TaskRejection(WORDING[language].nothingBooked, { code: NOT_CONFIRMED });

  const day = readDay(said, reading);
  const [time, otherTime] = TIMES.filter(([, pattern]) => pattern.test(said)).map(([name]) => name);
  const route = routeOf(places, known);
  const journey = { ...known, ...(route ?? { from: undefined, to: undefined }), ...(time && { time }) };
  const onlyOrders = !isMention(text) && (!foreign || foreign.split(', ').every(isSideQuestion));
  const plain = isPlainOrder(said, reading);
  if (!onlyOrders || otherTime || !plain) journey.confirm = true;

  if (day instanceof Clarification) return new Clarification(day.question, { ...journey, date: undefined });
  if (day) journey.date = day;
  if (!route) return new Clarification(WORDING[language].whichRoute, journey);
  // Every word of a plain order has been read, so a model could only make up what is missing.
  const missing = (['from', 'to', 'date'] as const).filter((field) => !journey[field]);
  return plain && missing.length > 0 ? new Clarification(WORDING[language].missing(missing), journey) : journey;
}

/** The ends of the journey that the places settle. Undefined if they fit in more than one way. */
function routeOf(places: Mention[], known: Partial<Journey>): Partial<Journey> | undefined {
  // An unlisted name counts only where no listed city has its role.
  const withRole = (role?: Mention['role']) => {
    const all = places.filter((place) => place.role === role);
    const listed = all.filter((place) => place.listed);
    return [...new Set((listed.length > 0 || !role ? listed : all).map(({ name }) => name))];
  };
  const [origins, destinations] = [withRole('from'), withRole('to')];
  if (origins.length > 1 || destinations.length > 1) return undefined;
  const route: Partial<Journey> = {
    ...(origins[0] && { from: origins[0] }),
    ...(destinations[0] && { to: destinations[0] }),
  };

  const loose = withRole().filter((name) => name !== route.from && name !== route.to);
  const open = (['from', 'to'] as const).filter((end) => !route[end] && !known[end]);
  if (loose.length === 0) return route;
  if (loose.length !== open.length) return undefined;
  return { ...route, ...Object.fromEntries(open.map((end, index) => [end, loose[index]])) };
}
