import { Decimal } from 'decimal.js';
import type { Language } from 'rookery';
import { z } from 'zod';
import { normalize, numeralAt } from '#samples/numbers';
import { ambiguous, impossible } from './problem.js';

const MOST_PLACES = 12;

export const Places = z
  .int()
  .min(0)
  .max(MOST_PLACES)
  .optional()
  .describe('Decimal places to show, if the request says');

/** "To 3 decimal places", 保留两位小数. Either group is the count. */
export const ROUNDING =
  '(?:round(?:ed)? (?:it )?|correct )?(?:to|with) (\\w+) ?(?:decimal(?: place)?s?|places?|dp)|(?:保留|精确到)(?:小数点后)?(.{1,2})位(?:小数)?';

/** @throws MathProblem */
export function placesIn(text: string): number | undefined {
  const counts = Array.from(normalize(text).matchAll(new RegExp(ROUNDING, 'g')), ([, english, chinese]) =>
    Number(numeralAt((english ?? chinese)!, 0)?.readings[0]),
  );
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
