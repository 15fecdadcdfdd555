import { distance } from 'fastest-levenshtein';
import { normalize, withDigits } from '#numbers';

const SPANS =
  /(?:\d|\ba|\ban|few|several|couple(?: of)?)[ -]?(?:day|week|month|year|hour)s?\b(?![ -](?:out|trip|tour|off|for)\b)|fortnight|\bago\b|overmorrow|[\d几半]个?(?:小时|天(?![气都])|周|星期|礼拜|月|年)/;
const OCCASIONS =
  /\b(?:spring|summer|autumn|winter|holidays?|eve|festival|birthday|halloween|thanksgiving)\b|\b(?:\w+'s|national|labou?r|boxing|may) day\b|(?<!季)节(?![省约])|假期|生日|[春夏秋冬][天季]|[寒暑]假|年[初底末]|过年|初\d/;
const FIGURES = /\b(?:19|20)\d\d\b|\bthe (?:first|second|third|[\w-]+(?<!nor|sou|wi|mon)th)(?= ?(?:$|,))/;
/** Named by their month and day, which `withDigits` would take for a number. */
const HOLIDAYS = /[五六十]一(?![度点])/;
const NAMES =
  'tomorrow tonight yesterday monday tuesday wednesday thursday friday saturday sunday weekend january february september october november december'.split(
    ' ',
  );

/** Whether words in which `readDay` finds no day still speak of a time, and so are no name of a place: "Fridya", 情人节. */
export function speaksOfTime(text: string): boolean {
  const said = normalize(text);
  const words = said.match(/[a-z]{5,}/g) ?? [];
  const isMisspelt = (word: string) =>
    NAMES.some((name) => word.startsWith(name.slice(0, 2)) && distance(word, name) <= (word.length > 5 ? 2 : 1));
  const counted = withDigits(said);
  return (
    [SPANS, OCCASIONS, FIGURES].some((pattern) => pattern.test(counted)) ||
    words.some(isMisspelt) ||
    HOLIDAYS.test(said)
  );
}
