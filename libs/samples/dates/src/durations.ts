import { normalize, withDigits } from '#samples/numbers';

export interface Duration {
  /** Undefined where it is no one number of days: "3-5 days", "1,5 weeks", "2 months". */
  days?: number;
  /** The normalized text on each side. */
  before: string;
  after: string;
}

const DURATION =
  /(?<![\d.]|\d,)(-?\d[\d.,]*(?: ?(?:-|~|to|or|到|至|或) ?\d[\d.]*)?|\ban?\b|half an?|a few|[一二两三四五六七八九十几半]+)[ -]?个?(半)?(?:(?:working|business|calendar) )?(days?\b|d\b(?<!\b[23]d(?= [a-z]))|天|工作日|(?<!月\d+)日|weeks?\b|周|星期|礼拜|fortnights?|months?|月(?!\d)|hours?|小时)(半| and a half)?/g;

/** In "3 days, at most 8", "5 at most" and "deadline: 3", the unit goes without saying. */
const UNITLESS =
  /(?<=(?:deadline(?: is| of)?|most|max|maximum|limit(?: is)?|no more than|up to|最多|不超过|期限|工期)[:= ]{0,3})\d+(?= ?(?:$|[,;。!?]|\.(?!\d)|and\b|but\b))(?!,\d)|(?<![\d.]|\d,)\d+(?= (?:at (?:the )?most|max|tops)\b)/g;

export function findDurations(text: string): Duration[] {
  const plain = withDigits(normalize(text)).replace(UNITLESS, '$& days');
  return [...plain.matchAll(DURATION)].map(
    ({ 0: written, 1: count = '', 2: half, 3: unit = '', 4: laterHalf, index }) => {
      const days = (/^an?$/.test(count) ? 1 : Number(count)) * daysPer(unit);
      return {
        days: Number.isFinite(days) && !half && !laterHalf ? days : undefined,
        before: plain.slice(0, index),
        after: plain.slice(index + written.length),
      };
    },
  );
}

function daysPer(unit: string): number {
  if (/^(d|天|日|工作日)/.test(unit)) return 1;
  if (/^(week|周|星期|礼拜)/.test(unit)) return 7;
  return unit.startsWith('fortnight') ? 14 : NaN;
}
