import { describe, expect, it } from 'vitest';
import { normalize } from '../src/normalize.js';
import { numeralAt } from '../src/numerals.js';

describe('numeralAt', () => {
  it.each<[string, number[]]>([
    ['１２．５', [12.5]],
    ['2.5E-3', [0.0025]],
    ['1,234,567', [1_234_567]],
    ['1,500', [1.5, 1500]],
    ['1.234,5', []],
    ['two hundred and five thousand and twelve', [205_012]],
    ['nineteen hundred', [1900]],
    ['one point oh five million', [1_050_000]],
    ['十五', [15]],
    ['一百一十', [110]],
    ['一千零一十', [1010]],
    ['一万零五', [10_005]],
    ['两千五', [2500]],
    ['一亿二千三百万', [123_000_000]],
    ['一万亿', [1e12]],
    ['十二点五万', [125_000]],
    ['1.1万', [11_000]],
    ['七八', []],
    ['两三百', []],
  ])('reads all of %s as %j', (text, values) => {
    const { written, readings } = numeralAt(normalize(text), 0)!;
    expect([written, readings.map(Number)]).toEqual([normalize(text), values]);
  });
});
