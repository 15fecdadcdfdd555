import { addDays, type Day, dayFrom, weekdayOf } from './day.js';

const MONTHS = [
  'jan(?:uary)?',
  'feb(?:ruary)?',
  'mar(?:ch)?',
  'apr(?:il)?',
  'may',
  'june?',
  'july?',
  'aug(?:ust)?',
  'sep(?:t|tember)?',
  'oct(?:ober)?',
  'nov(?:ember)?',
  'dec(?:ember)?',
];
const WEEKDAYS = [
  'mon(?:day)?',
  'tue(?:s|sday)?',
  'wed(?:s|nesday)?',
  'thu(?:rs?|rsday)?',
  'fri(?:day)?',
  'sat(?:urday)?',
  'sun(?:day|(?<=(?:on|this|next) sun))',
];
export const MONTH = `(${MONTHS.join('|')})\\b\\.?`;
const WEEKDAY = `(${WEEKDAYS.join('|')})\\b`;
const TOMORROW = '(?:tomm?orr?ow|tmrw?|2mor+ow?)\\b';
/** After one of these, 后天 and 前天 are the end of a span and the start of 天气. */
const UNITS = '时天周期拜月年';
const DATE = '(\\d{1,2})(?:st|nd|rd|th)?\\b(?!:| ?[ap]m)';
/** 3/4 or 3.4, unless it is part of a calculation, a time or a measure. */
export const TWO_NUMBERS =
  '(?<![\\d.(+*/^-]|[+*^] )([1-9]|[0-2]\\d|3[01])[/.-]([1-9]|[0-2]\\d|3[01])(?![\\d)]|[/.-]\\d| ?(?:[+*^°度%元]|[ap]m|(?:day|week|hour|degree)s?\\b))';
const SPAN = '(?:st|nd|rd|th)? ?(?:-|~|to|or|and|到|至|或|和) ?\\d{1,2}(?!\\d)';
const YEARS: Record<string, number> = { 去年: -1, 今年: 0, 明年: 1, 'last year': -1, 'this year': 0, 'next year': 1 };
/** Two digits that cannot be an hour. */
const SHORT_YEAR = "(?:'\\d\\d|2[5-9]|[3-9]\\d)\\b(?![:/-]|\\.\\d)";
const NAMED_YEAR = `(?:(?:, ?| )(?:of |in )?(\\d{4}\\b|${SHORT_YEAR}|(?:last|this|next) year))?`;

const numberIn = (names: string[], name = '') => names.findIndex((pattern) => new RegExp(`^${pattern}`).test(name)) + 1;
const monthNumber = (name = '') => numberIn(MONTHS, name);
const weekdayNumber = (name = '') => numberIn(WEEKDAYS, name) || 7;

type Reader = (groups: (string | undefined)[], today: Day) => (Day | undefined)[];

/**
 * The ways to name a day, in normalized text whose numbers are digits, longest first. Each gives the days that it
 * may mean: two for "3/4", and none for "next week" or "30 February".
 */
const FORMS: [pattern: string, read: Reader][] = [
  [
    '(\\d{4}) ?(?:[-/.]|年的?) ?(\\d{1,2}) ?[-/.月] ?(\\d{1,2})(?!\\d) ?[日号]?',
    ([year, month, date], today) => [inYear(today, month, date, year)],
  ],
  ['(20\\d\\d)(\\d\\d)(\\d\\d)(?!\\d)', ([year, month, date], today) => [inYear(today, month, date, year)]],
  [
    '(\\d{1,2})[-/.](\\d{1,2})[-/.](\\d{4})',
    ([a, b, year], today) => [inYear(today, a, b, year), inYear(today, b, a, year)],
  ],
  [`(\\d{4}),? ${MONTH} ?${DATE}`, ([year, month, date], today) => [inYear(today, monthNumber(month), date, year)]],
  // Spans of days, two-digit years, and lunar months.
  [`\\d{1,2}${SPAN} ?(?:[日号]|th\\b|${MONTH})|(?:${MONTH} ?|月)\\d{1,2}${SPAN}`, () => []],
  ['\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{1,2}|\\d{2}年(?=的?\\d)|(?:今明|(?<!昆)明后)2?天|[正腊冬]月', () => []],
  [
    `(?:the )?day after ${TOMORROW}|(?<![然之以最${UNITS}])(大*)后[天儿]`,
    ([further = ''], today) => [addDays(today, 2 + further.length)],
  ],
  [
    `(?:the )?day before yesterday|(?<![目当之以提${UNITS}])(大*)前天`,
    ([further = ''], today) => [addDays(today, -2 - further.length)],
  ],
  [
    '(?:in )?(\\d{1,3}|a) (day|week)s? (?:from (?:now|today)|later)',
    ([count, unit], today) => [after(today, count, unit)],
  ],
  // Counted from a day that is not today.
  [
    `(?:day|week|night|month|year)s? (?:after|before|from)(?= (?:today|now|yesterday|${TOMORROW}|next|this|the|\\d|${WEEKDAY}|${MONTH}))|[前后]\\d天`,
    () => [],
  ],
  // A weekday that is found from an occasion: "the Friday after the election", "Whit Monday", 婚礼后的周五.
  [
    `the (?:\\w+ )?${WEEKDAY} (?:after|before|following|preceding|of (?!(?:next|this|last) week))|` +
      `(?:good|black|whit|whitsun|ash|palm|shrove|maundy|holy|cyber) ${WEEKDAY}|(?:(?<![然最目])[前后]|那周|那个?)(?:的|的?第.个)周[1-7]|那个周[1-7]`,
    () => [],
  ],
  ['in (\\d{1,3}|a) (day|week)s?', ([count, unit], today) => [after(today, count, unit)]],
  ['(\\d{1,3}) ?个?(天|周|星期)[以之]?后', ([count, unit], today) => [after(today, count, unit)]],
  ['(\\d{1,3}|a) (day|week)s? ago', ([count, unit], today) => [after(today, count, unit, -1)]],
  ['(\\d{1,3}) ?个?(天|周|星期)[以之]?前', ([count, unit], today) => [after(today, count, unit, -1)]],
  [
    '([去今明]年)?的?(\\d{1,2}) ?月 ?(\\d{1,2})(?!\\d) ?[日号]?',
    ([year, month, date], today) => [inYear(today, month, date, year)],
  ],
  [
    `(?:the )?${DATE} (?:of )?${MONTH}${NAMED_YEAR}`,
    ([date, month, year], today) => inNamedYear(today, monthNumber(month), date, year),
  ],
  [
    `${MONTH} ?(?:the )?${DATE}${NAMED_YEAR}`,
    ([month, date, year], today) => inNamedYear(today, monthNumber(month), date, year),
  ],
  ['(下+|本|这|上+)个?月的?(\\d{1,2})[日号]', ([which, date], today) => [inMonth(today, shiftOf(which), date)]],
  [`the ${DATE} of (next|this|last) month`, ([date, which], today) => [inMonth(today, shiftOf(which), date)]],
  [TWO_NUMBERS, ([a, b], today) => [inYear(today, a, b), inYear(today, b, a)]],
  [
    '(\\d{1,2})(?:[日号](?![游线车])|(?:st|nd|rd|th)\\b(?! class))',
    ([date], today) => [[0, 1, 2].map((shift) => inMonth(today, shift, date)).find((day) => day && day >= today)],
  ],
  ['(下+|上+|本|这)个?周([1-7])', ([which, weekday], today) => [inWeek(today, shiftOf(which), Number(weekday))]],
  ['周([1-7])', ([weekday], today) => onWeekday(today, Number(weekday))],
  [
    `(next|this|last) week,? (?:on )?${WEEKDAY}`,
    ([which, name], today) => [inWeek(today, shiftOf(which), weekdayNumber(name))],
  ],
  [
    `${WEEKDAY},? (?:of )?(next|this|last) week`,
    ([name, which], today) => [inWeek(today, shiftOf(which), weekdayNumber(name))],
  ],
  // While this week's Friday is still ahead, people disagree on which is "next Friday".
  [
    `next ${WEEKDAY}`,
    ([name], today) => [coming(addDays(today, 1), weekdayNumber(name)), inWeek(today, 1, weekdayNumber(name))],
  ],
  [`last ${WEEKDAY}`, ([name], today) => [coming(addDays(today, -7), weekdayNumber(name))]],
  [`this (?:coming )?${WEEKDAY}`, ([name], today) => [coming(today, weekdayNumber(name))]],
  [WEEKDAY, ([name], today) => onWeekday(today, weekdayNumber(name))],
  [`${TOMORROW}|(?<![昆说])明[天日早晚儿]`, (_, today) => [addDays(today, 1)]],
  ['yesterday|last night|昨[天日晚]', (_, today) => [addDays(today, -1)]],
  ['today|tonight|this (?:morning|afternoon|evening)|right now|今[天日早晚儿]', (_, today) => [today]],
  ["new year'?s day|元旦", (_, today) => [inYear(today, 1, 1)]],
  ['christmas(?: day)?(?! eve)|圣诞节?', (_, today) => [inYear(today, 12, 25)]],
  ['next weekend|下个?周末', (_, today) => [inWeek(today, 1, 6), inWeek(today, 1, 7)]],
  [
    '(?:this |the )?weekend|(?:这个?|本)?周末',
    (_, today) => [inWeek(today, 0, 6), inWeek(today, 0, 7)].filter((day) => day >= today),
  ],
  [
    `(?:next|this|last|coming) (?:\\w+ )?(?:week|month|year|days)|in may|(?!may)${MONTH}|after next|in \\w+ (?:month|year)s?|christmas eve|new year|easter|` +
      '[农阴]历|[下上本这]+个?(?:周|星期|礼拜|月)|[明去后]年|\\d+个?月|月[初中底末]|(?:未来|最近|这|过)[几\\d]+(?:天|周)|春节|除夕|清明|端午|中秋|国庆|劳动节',
    () => [],
  ],
  // What is left around a day that was found, as in "after Friday", "not tomorrow", "March 5 in 2028" and 明天以后.
  [
    '(?:after|before|until|since|not|except)(?: on)? ?,|, ?(?:week|fortnight)\\b|,[以之][前后]|除了,|in 20\\d\\d\\b|20\\d\\d年',
    () => [],
  ],
];

export const PATTERNS = FORMS.map(([pattern, read]) => ({
  pattern: new RegExp(`(?!(?<=[a-z])[a-z]|(?<=\\d)\\d)(?:${pattern})`, 'g'),
  read,
}));

function shiftOf(word = ''): number {
  if (word === 'next' || word === 'last') return word === 'next' ? 1 : -1;
  return word.startsWith('下') ? word.length : word.startsWith('上') ? -word.length : 0;
}

const after = (today: Day, count = '', unit = '', direction = 1) =>
  addDays(today, direction * (count === 'a' ? 1 : Number(count)) * (unit === 'day' || unit === '天' ? 1 : 7));

const coming = (from: Day, weekday: number) => addDays(from, (weekday - weekdayOf(from) + 7) % 7);

/** On a Friday, "on Friday" may be today or in a week. */
const onWeekday = (today: Day, weekday: number) => [coming(today, weekday), coming(addDays(today, 1), weekday)];

const inWeek = (today: Day, shift: number, weekday: number) => addDays(today, shift * 7 + weekday - weekdayOf(today));

function inMonth(today: Day, shift: number, date?: string): Day | undefined {
  const months = Number(today.slice(0, 4)) * 12 + Number(today.slice(5, 7)) - 1 + shift;
  return dayFrom(Math.floor(months / 12), (months % 12) + 1, Number(date));
}

/** In "Jan 5, 28", the 28 may or may not be a year. In "Jan 5 '28" it is. */
function inNamedYear(today: Day, month: number, date?: string, year?: string): (Day | undefined)[] {
  const [, apostrophe, short] = /^(')?(\d\d)$/.exec(year ?? '') ?? [];
  const years = short ? [`20${short}`, ...(apostrophe ? [] : [undefined])] : [year];
  return years.map((each) => inYear(today, month, date, each));
}

/** With no year, the next such day. One in the last month is taken as past, not as nearly a year ahead. */
function inYear(today: Day, month?: string | number, date?: string | number, year?: string): Day | undefined {
  const thisYear = Number(today.slice(0, 4));
  const dayIn = (each: number) => dayFrom(each, Number(month), Number(date));
  if (year) return dayIn(year in YEARS ? thisYear + YEARS[year]! : Number(year));
  return [thisYear - 1, thisYear, thisYear + 1].map(dayIn).find((day) => day && day >= addDays(today, -30));
}
