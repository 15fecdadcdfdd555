import { Clarification, type Language, type Reading, TaskRejection } from 'rookery';
import { normalize, withDigits } from '#samples/numbers';
import { type Day, dayIn, describeDay } from './day.js';
import { MONTH, PATTERNS, TWO_NUMBERS } from './patterns.js';

type Clock = Pick<Reading<unknown>, 'now' | 'timeZone' | 'language'>;

/** The one day that the text names, or a question if it is not one. Undefined if it names none. */
export function readDay(text: string, { now, timeZone, language }: Clock): Day | Clarification<object> | undefined {
  const { mentions } = scan(text, dayIn(timeZone, now));
  if (mentions.length === 0) return undefined;
  // Mentions that agree are one day, as in "Friday 8 January".
  const [agreed, other] = mentions.reduce((common, days) => common.filter((day) => days.includes(day)));
  if (agreed && !other) return agreed;

  const days = mentions.some((each) => each.length === 0) ? [] : [...new Set(mentions.flat())].sort();
  const choices = days.slice(0, 4).map((day) => describeDay(day, language));
  if (choices.length === 0) return whichDay(language);
  return new Clarification(
    { en: `Which day do you mean: ${choices.join(' or ')}?`, zh: `请问是哪一天：${choices.join('还是 ')}？` }[language],
  );
}

const whichDay = (language: Language): Clarification<object> =>
  new Clarification(
    {
      en: 'Which day exactly? Please give a date that exists, as YYYY-MM-DD.',
      zh: '请问具体是哪一天？请给出一个有效的日期（年-月-日）。',
    }[language],
  );

/** The day in a field of a data part, which may be in words too. Anything but one day rejects the task. */
export function dayOf(field: string, task: Omit<Clock, 'now'> & { receivedAt: Date }): Day {
  const { receivedAt: now, timeZone, language } = task;
  const day = readDay(field, { now, timeZone, language });
  if (typeof day === 'string') return day;
  throw new TaskRejection(
    {
      en: `"${field}" is not one date. Please give it as YYYY-MM-DD.`,
      zh: `“${field}”不是一个确定的日期，请写成“年-月-日”。`,
    }[language],
  );
}

/** The normalized text with a comma in place of each day. */
export const withoutDays = (text: string): string => scan(text, '2000-01-01').rest;

function scan(text: string, today: Day): { mentions: Day[][]; rest: string } {
  // Weekdays go first, or 周六两张 would be read as the number 六两.
  const weekdays = normalize(text).replace(
    /(?:周|星期|礼拜)([一二三四五六日1-7]|天(?![气津]))/g,
    (_, day: string) => `周${Number(day) || '一二三四五六'.indexOf(day) + 1 || 7} `,
  );
  // Only numerals that count something become digits, which spares names such as 三亚 and 九江.
  let rest = weekdays
    // 查一下周三 is about Wednesday, not 下周三.
    .replaceAll('一下', ' ')
    .replace(JOINED_MONTH, (written) => written.replace(/(?<=\d)-?(?=[a-z])|(?<=[a-z])-?(?=\d)/g, ' '))
    .replace(
      /[零〇一二两三四五六七八九十百]+(?=个?(?:[年月日号天周]|星期))|(?<=月)[一二三十][一二三四五六七八九十]*/g,
      withDigits,
    )
    .replace(/\b[a-z]+(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?(?= (?:day|week)s?\b)/g, withDigits)
    .replace(ORDINAL, (word) => `${ordinalOf(word)}th`);
  // Chinese always puts the month first.
  if (/\p{Script=Han}/u.test(rest)) rest = rest.replace(new RegExp(TWO_NUMBERS, 'g'), '$1月$2');
  const mentions: Day[][] = [];
  for (const { pattern, read } of PATTERNS) {
    for (const [, ...groups] of rest.matchAll(pattern)) {
      mentions.push([...new Set(read(groups, today))].filter((day) => day !== undefined));
    }
    rest = rest.replace(pattern, ',');
  }
  return { mentions, rest };
}

/** As tickets and spreadsheets write it: 05JAN, 5-Jan-2028. */
const JOINED_MONTH = new RegExp(`\\b\\d{1,2}-?${MONTH}(?:-\\d{4})?|\\b${MONTH}-\\d`, 'g');

const ORDINALS =
  'first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth'.split(
    ' ',
  );
/** Only beside a month: "the first train" is no date. */
const WORD = `(?:(?:twenty|thirty)[ -])?(?:${ORDINALS.join('|')}|thirtieth)\\b`;
const ORDINAL = new RegExp(`\\b(?:${WORD}(?= of ${MONTH})|(?<=\\b${MONTH} (?:the )?)${WORD})`, 'g');

function ordinalOf(written: string): number {
  const [last = '', tens] = written.split(/[ -]/).reverse();
  return (ORDINALS.indexOf(last) + 1 || 30) + (tens ? Number(withDigits(tens)) : 0);
}
