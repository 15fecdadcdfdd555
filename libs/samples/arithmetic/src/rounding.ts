import { Decimal } from 'decimal.js';
import type { Language } from 'rookery';
import { z } from 'zod';
import { COURTESY } from '#samples/dialogue';
import { normalize, numeralAt } from '#samples/numbers';
import { ambiguous, impossible } from './problem.js';

const MOST_PLACES = 12;

export const Places = z
  .int()
  .min(0)
  .max(MOST_PLACES)
  .optional()
  .describe('Decimal places to show, if the request says');

const NEAREST: Record<string, number> = {
  integer: 0,
  'whole number': 0,
  整数: 0,
  tenth: 1,
  hundredth: 2,
  thousandth: 3,
};

/** "To 3 decimal places", "to the nearest tenth", 保留两位小数. The one group that matches says how many. */
export const ROUNDING = [
  '(?:round(?:ed)? (?:it |the (?:result|answer) )?(?:off )?|correct )?' +
    `(?:(?:to|with) (\\w+) ?(?:decimal(?: place)?s?|places?|dp)|to the nearest (${Object.keys(NEAREST).join('|')})\\b)`,
  '(?:(?:四舍五入)?(?:保留|精确到)|四舍五入[到至])(?:(?:小数点后)?(.{1,2})位(?:小数)?|(整数))',
].join('|');

/**
 * The verb of "round 2.567 to one place". Only the final value is rounded, so the verb must come before all of the
 * calculation, and the places after it. "Round up" is another operation.
 */
export const ROUND = `(?<!\\d.*)round(?: off)?(?!.*\\b(?:up|down)\\b)(?=.+(?:${ROUNDING})(?:${COURTESY}|[ ,.?!])*$)`;

/** @throws MathProblem */
export function placesIn(text: string): number | undefined {
  const counts = Array.from(normalize(text).matchAll(new RegExp(ROUNDING, 'g')), ([, ...groups]) => {
    const count = groups.find(Boolean)!;
    return NEAREST[count] ?? Number(numeralAt(count, 0)?.readings[0]);
  });
  const [places, other] = new Set(counts);
  if (places === undefined) return undefined;
  if (other !== undefined || !Number.isInteger(places))
    throw ambiguous('To how many decimal places?', '请问保留几位小数？');
  if (places <= MOST_PLACES) return places;
  throw impossible(`I round to at most ${MOST_PLACES} decimal places.`, `最多保留 ${MOST_PLACES} 位小数。`);
}

/** The value, and how it was rounded. */
export function rounded(value: Decimal.Value, places: number, language: Language): string {
  const digits = new Decimal(value).toDecimalPlaces(places, Decimal.ROUND_HALF_UP).toFixed(places);
  return {
    en: `${digits} (to ${places} decimal place${places === 1 ? '' : 's'})`,
    zh: `${digits}（保留 ${places} 位小数）`,
  }[language];
}
