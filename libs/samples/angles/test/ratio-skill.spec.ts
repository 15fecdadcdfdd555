import fc from 'fast-check';
import { Clarification, TaskRejection } from 'rookery';
import { describe, expect, it } from 'vitest';
import type { Ratio } from '#samples/arithmetic';
import { Angle, ratioOf } from '../src/angle.js';
import { answerRatio, takesAngle } from '../src/ratio-skill.js';
import { RatioRequest } from '../src/read-request.js';

const { PI } = Math;
const degrees = (count: number) => (count * PI) / 180;
const parse = (text: string, ratio: Ratio = 'sin') =>
  takesAngle(ratio).parse!(text, {
    known: {},
    missing: ['number'],
    answering: false,
    language: 'en',
    now: new Date(),
    timeZone: 'UTC',
  });

describe('reading an angle', () => {
  it.each<[string, number, Ratio?]>([
    ['What is the sine of 0.7854?', 0.7854],
    ['Calculate cosine for 1.0472', 1.0472, 'cos'],
    ['I need the sin of 1.5708', 1.5708],
    ["What's cos(0)?", 0, 'cos'],
    ['Please give me tan(0.785)', 0.785, 'tan'],
    ['计算0.5的正弦值', 0.5],
    ['sin(0.5)是多少？', 0.5],
    ['ＳＩＮ（０．５）', 0.5],
    ['sine of −.5', -0.5],
    ['sine of negative point two five', -0.25],
    ['sin 1e-3', 0.001],
    ['sin 2×10⁻³', 0.002],
    ['sin30º', degrees(30)],
    ['sine of a 30-degree angle', degrees(30)],
    ['sine of forty-five degrees, thanks!', degrees(45)],
    ['sin(30) in degrees', degrees(30)],
    ['sin(30) degrees', degrees(30)],
    ['sin 1/2 degree', degrees(0.5)],
    ['sin -30°15′', degrees(-30.25)],
    ['sin(π + 30°)', degrees(210)],
    ['sin 3π/4', (3 * PI) / 4],
    ['sine of 2*pi/3', (2 * PI) / 3],
    ['sine of pi over six', PI / 6],
    ['sine of half pi', PI / 2],
    ['sine of two thirds of pi', (2 * PI) / 3],
    ['sin 1½', 1.5],
    ['Give me the sine of 3!', 3],
    ['负零点五的正弦', -0.5],
    ['一百二十度角的正弦是多少', degrees(120)],
    ['求六分之五π的正弦', (5 * PI) / 6],
    ['-π/6的正弦', -PI / 6],
    ['30度15分的正弦', degrees(30.25)],
    ['算一下30度正弦', degrees(30)],
    ['角度是45度，求它的正弦', degrees(45)],
    ['The angle is 0.4. What is its sine?', 0.4],
    ['sine of 0.5 to 3 decimal places', 0.5],
    ['sine of 0.5 for my homework', 0.5],
    ['sine of 0.5 and cosine of 1', 0.5],
    ['sine of 0.5 and cosine of 1', 1, 'cos'],
    ['whats teh sine of 0.5 thx', 0.5],
    ['老师让我算sin30°', degrees(30)],
    ['sine of half of 1', 0.5],
    ['sine of twice pi', 2 * PI],
    ['sine, cosine and tangent of 2', 2],
    ['30度的正弦和余弦', degrees(30), 'cos'],
    ['30度的正弦和60度的余弦', degrees(60), 'cos'],
    ['add 5 and 3 and give me the sine of 2', 2],
    ['查一下上海天气，再算0.5的正弦', 0.5],
    ['for question 4 I need the sine of 0.2', 0.2],
    ['my teacher wants the value of sin 0.3', 0.3],
    ['sine of 0.5 rounded to 2 decimal places', 0.5],
    ['sine of 45 degrees, as a decimal', degrees(45)],
    ['sine of 30 degrees in a right triangle, many thanks', degrees(30)],
    ['Do you happen to know the sine of 2?', 2],
    ['在直角三角形中，30度的正弦是多少', degrees(30)],
    ['and for 0.3?', 0.3],
    ['那60度呢', degrees(60)],
  ])('%s', (text, radians, ratio = 'sin') => {
    expect(ratioOf(ratio, Angle.parse(parse(text, ratio)))).toBeCloseTo(Math[ratio](radians), 12);
  });

  it.each([
    'sine of 0,5',
    'sine of 1,571',
    'sine of 1.2.3',
    'sine of 0.5 or 0.6',
    'sine of 30 and 60 degrees',
    '30度和60度的正弦',
    'sin(1) and sin(2)',
    'sine of 1 + 2',
    '1加2的正弦',
    'sin 1/2π',
    'sine of 0.5 squared',
    'What is the sine?',
    'sine of x',
    'sin 30° as a percentage of 2',
    'the floor of sin 30°',
    '30度的正弦的整数部分',
    'sine of 30°, then add my age in years',
    'twice the sine',
    'sin 2x',
    'sine of 30 degres',
    'cosine of 1',
    'sin 30° rounded up',
    '30度的正弦取整',
    'cube the sine of 30°',
    'sine of 30°, then round it up to the next integer',
  ])('asks, and lets no model guess, at %s', (text) => {
    expect(parse(text)).toBeInstanceOf(Clarification);
  });

  it('gives no figure for a request with a word that it does not know, wherever that stands', () => {
    const words = fc.constantFrom('floor', 'hyperbolc', 'differentiate', 'sqaured', 'exp', 'co', '求导', '舍入', '|');
    const requests = fc.constantFrom(
      ['what is', 'the', 'sine of', '2', '?'],
      ['sin(2)', ',', 'then', 'it'],
      ['30度', '的正弦', '，', '再'],
      ['sin 2', 'and', 'the weather in Wuhan', ';'],
    );
    fc.assert(
      fc.property(words, requests, fc.nat(), (word, parts, place) => {
        const at = place % (parts.length + 1);
        // A clause on the weather may say anything.
        fc.pre(parts[2] !== 'the weather in Wuhan' || (at !== 2 && at !== 3));
        expect(parse(parts.toSpliced(at, 0, word).join(' '))).not.toHaveProperty('number');
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('names the words that it does not know', () => {
    expect(parse('hyperbolc sine of 1')).toMatchObject({ question: expect.stringContaining('"hyperbolc"') });
  });

  it.each([
    'sin^-1(0.5)',
    'arcsin(0.5)',
    'inverse sine of 0.5',
    '0.5的反正弦',
    'what angle has a sine of 0.5',
    '正弦值为0.5的角',
    'sinh 1',
    'sine of 50 gradians',
    'sin(1e999)',
    "sin'(1)",
    'find the angle if its sine is 0.5',
    'sin 1000000000π',
    'sin 1000000000000000000000001',
  ])('refuses %s', (text) => {
    expect(() => parse(text)).toThrow(TaskRejection);
  });

  it.each(['sine of the complement of 30°', 'sine of the reference angle of 210°', '30度的余角的正弦'])(
    'leaves the angle of %s to a model',
    (text) => {
      expect(parse(text)).toEqual({ within: null });
    },
  );

  it.each<[string, number | null]>([
    ['sine of 30° minus 1', -0.5],
    ['sin 30° cos 60°', 0.25],
    ['twice the sine of 30 degrees', 1],
    ['half of sin 90°', 0.5],
    ['three minus sin 30°', 2.5],
    ['the reciprocal of sin 30°', 2],
    ['sine of 30°, then triple it', 1.5],
    ['sin(cos 90°)', 0],
    ['sin 30° to the third power', 0.125],
    ['sin 30° * tan 90°', null],
    ['30度正弦的两倍是多少', 1],
    ['30度的正弦值再加1', 1.5],
    ['30度的正弦的倒数', 2],
    ['1加30度的正弦', 1.5],
    ['negate the sine of 30°', -0.5],
    ['cube root of sin 90°', 1],
    ['sin 45° - cos 45°', 0],
  ])('works out all of %s, not the sine alone', (text, result) => {
    expect(answerRatio('sin', RatioRequest.parse(parse(text)), 'en').data).toEqual({ result });
  });
});

describe('answering', () => {
  it.each<[Ratio, Angle, number | null]>([
    ['sin', { number: PI }, 0],
    ['sin', { number: 30, unit: 'degrees' }, 0.5],
    ['cos', { number: -270, unit: 'degrees' }, 0],
    ['tan', { number: 45, unit: 'degrees' }, 1],
    ['tan', { number: 36_000_090, unit: 'degrees' }, null],
    ['tan', { number: (-3 * PI) / 2 }, null],
    ['tan', { number: 1.5708 }, Math.tan(1.5708)],
    ['sin', { number: 1e-20 }, 1e-20],
  ])('%s of %o is exactly %s', (ratio, angle, result) => {
    expect(ratioOf(ratio, angle)).toBe(result);
  });

  it('words the result in the language of the request', () => {
    expect(answerRatio('sin', { number: 0.5 }, 'en').text).toBe('The sine of 0.5 is 0.479426');
    expect(answerRatio('tan', { number: PI / 2 }, 'en').text).toBe('The tangent of π/2 is undefined');
    expect(answerRatio('cos', { number: 60, unit: 'degrees' }, 'zh').text).toBe('60° 的余弦值是 0.5');
  });

  it('gives both readings of a number that looks like degrees', () => {
    expect(answerRatio('sin', { number: 30 }, 'en').text).toBe(
      'The sine of 30 is -0.988032 (in radians). The sine of 30° is 0.5.',
    );
  });
});
