import { CHINESE_NUMERAL, chineseValue } from './chinese.js';
import { ENGLISH_NUMERAL, englishValue, SCALES } from './english.js';

export interface Numeral {
  written: string;
  /** What it may mean, as decimal literals: two for `1,500`, and none for `1.2.3`. */
  readings: string[];
}

const DIGITS = new RegExp(
  `((?:\\d+|(?<![\\p{L}.])(?=\\.\\d))(?:[.,]\\d+)*)(?:(e[+-]?\\d+)| (${Object.keys(SCALES).join('|')})\\b)?`,
  'uy',
);

const AND_A_HALF = new RegExp(` and a half\\b(?: (${Object.keys(SCALES).join('|')})\\b)?`, 'y');

/** The unsigned number that starts at `index` of normalized text, in digits, English words or Chinese numerals. */
export function numeralAt(text: string, index: number): Numeral | undefined {
  const numeral = plainNumeralAt(text, index);
  if (!numeral) return undefined;
  AND_A_HALF.lastIndex = index + numeral.written.length;
  const [half, scale = ''] = AND_A_HALF.exec(text) ?? [];
  if (!half) return numeral;
  // "A million and a half" is not 1000000.5.
  const readings = numeral.written.split(' ').at(-1)! in SCALES ? [] : numeral.readings;
  return {
    written: numeral.written + half,
    readings: readings.map((value) => String((Number(value) + 0.5) * 10 ** (SCALES[scale] ?? 0))),
  };
}

function plainNumeralAt(text: string, index: number): Numeral | undefined {
  for (const [pattern, valueOf] of [
    [CHINESE_NUMERAL, chineseValue],
    [ENGLISH_NUMERAL, englishValue],
  ] as const) {
    pattern.lastIndex = index;
    const written = pattern.exec(text)?.[0];
    if (written) return { written, readings: [valueOf(written)].filter(Number.isFinite).map(String) };
  }
  DIGITS.lastIndex = index;
  const [written, digits = '', exponent = '', scale] = DIGITS.exec(text) ?? [];
  if (!written) return undefined;
  return { written, readings: readingsOf(digits).map((value) => value + (scale ? `e${SCALES[scale]}` : exponent)) };
}

function readingsOf(digits: string): string[] {
  if (/^\d*(\.\d+)?$/.test(digits)) return [digits.replace(/^\./, '0.')];
  const ungrouped = digits.replaceAll(',', '');
  if (/^\d+,\d+$/.test(digits))
    return /^[1-9]\d{0,2},000$/.test(digits)
      ? [ungrouped]
      : [digits.replace(',', '.'), ungrouped.replace(/^0+(?=\d)/, '')];
  return /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(digits) ? [ungrouped] : [];
}

/** Normalized text with its number words as digits. */
export function withDigits(text: string): string {
  let result = '';
  for (let index = 0; index < text.length;) {
    const { written = text.charAt(index), readings = [] } = numeralAt(text, index) ?? {};
    result += readings.length === 1 && !/^[\d.]+$/.test(written) ? readings[0] : written;
    index += written.length;
  }
  return result;
}
