import { distance } from 'fastest-levenshtein';
import { normalize, withDigits } from '#samples/numbers';

const SPANS =
  /(?:\d|\ba|\ban|few|several|couple(?: of)?)[ -]?(?:day|week|month|year|hour)s?\b(?![ -](?:out|trip|tour|off|for)\b)|fortnight|\bago\b|overmorrow|[\d几半]个?(?:小时|天(?![气都])|周|星期|礼拜|月|年)/;
const OCCASIONS =
  /\b(?:spring|summer|autumn|winter|holidays?|eve|festival|birthday|halloween|thanksgiving)\b|\b(?:\w+'s|national|labou?r|boxing|may) day\b|(?<![季细调环])节(?![省约奏目])|假期|生日|[春夏秋冬][天季]|[寒暑]假|年[初底末]|过年|初\d/;
/** Those whose name has no "day" or 节 to give it away. 雨水, 小雪 and 大雪 are left out, being weather too. */
const FEASTS = new RegExp(
  '\\b(?:whitsun(?:tide)?|pentecost|lent|advent|epiphany|(?:x|candle|michael|martin|lam)mas|hogmanay|nye|cny|carnival|mardi gras|' +
    'oktoberfest|solstice|equinox|mid(?:summer|winter)|diwali|holi|ramadan|eid|nowruz|passover|c?hanukk?ah|purim|yom kippur|' +
    'rosh hashanah|vesak|songkran|chuseok|obon|qingming|duanwu|qixi|dongzhi|valentines?|juneteenth)\\b|' +
    '立[春夏秋冬]|[春秋]分|[夏冬]至|[小大][暑寒]|惊蛰|谷雨|小满|芒种|处暑|[白寒]露|霜降|[初中末三入]伏|数九|' +
    '元宵|七夕|中元|重阳|腊八|小年|大年|跨年|新年|平安夜|万圣|龙抬头|黄金周|春运|[高中]考|开学',
);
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
    [FEASTS, HOLIDAYS].some((pattern) => pattern.test(said))
  );
}
