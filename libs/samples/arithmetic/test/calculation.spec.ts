import fc from 'fast-check';
import { Clarification, TaskRejection } from 'rookery';
import { describe, expect, it } from 'vitest';
import { type Calculation, takesCalculation } from '../src/calculation-skill.js';
import { readCalculation } from '../src/calculation.js';
import { equation, evaluate } from '../src/evaluate.js';
import { type Expression, literal, print } from '../src/expression.js';

const parse = (text: string, known: Partial<Calculation> = {}) =>
  takesCalculation().parse!(text, {
    known,
    missing: [],
    answering: 'expression' in known,
    language: 'en',
    now: new Date(),
    timeZone: 'UTC',
  });
const expressionOf = (text: string) => (parse(text) as Calculation).expression;
const only = (text: string) => readCalculation(text)[0]!;

describe('arithmetic in words and symbols', () => {
  it.each<[string, number]>([
    ['计算 10 + 5', 15],
    ['10 + 5 * 2', 20],
    ['Add 5 and 3', 8],
    ['（１＋２）×３＝？', 9],
    ['6 x 7', 42],
    ['0.1 + 0.2', 0.3],
    ['-2^2', -4],
    ['2^3^2', 512],
    ['2**-1', 0.5],
    ['2³ + 3²', 17],
    ['2(3 + 4)', 14],
    ['5! / 3!', 20],
    ['sqrt(2)^2 - 2', 0],
    ['10^100 + 1 - 10^100', 1],
    ['1,000 + 1,234,567.5', 1_235_567.5],
    ['17 mod 5', 2],
    ["What's twenty-one times two?", 42],
    ['one hundred and five minus six', 99],
    ['1.5 million divided by a thousand', 1500],
    ['two and a half plus one', 3.5],
    ['two and a half times four', 10],
    ['subtract 3 from 10', 7],
    ['add -5 to 3', -2],
    ['multiply 6 by 7', 42],
    ['multiply 6 times 7', 42],
    ['divide 10 by 4', 2.5],
    ['the sum of 1, 2, and 3', 6],
    ['average of 1,2,6', 3],
    ['the square root of 16 plus 9', 13],
    ['cube root of -27', -3],
    ['4th root of 81', 3],
    ['the square of 12', 144],
    ['5 squared', 25],
    ['2 to the 10th power', 1024],
    ['two to the power of ten', 1024],
    ['factorial of 5', 120],
    ['15% of 80', 12],
    ['half of 10', 5],
    ['take 3 away from 10', 7],
    ['what is 5!', 120],
    ['Add 5 and 3, then multiply by 2', 16],
    ['add 5 and 3 and divide the result by 4, then subtract 1', 1],
    ['add 9 and 7, then take the square root', 4],
    ['square root of the sum of the squares of 3 and 4', 5],
    ['Homework: 7 * 8', 56],
    ['my kid asks what is 7 * 8', 56],
    ['what is 2 + 2 and will it rain in Beijing tomorrow', 4],
    ['一百零五减去一百五', -45],
    ['两万三加3万5千', 58_000],
    ['1.5亿除以一千万', 15],
    ['三点五乘以负二等于几', -7],
    ['2的10次方', 1024],
    ['10的负2次方', 0.01],
    ['根号16加27的立方根', 7],
    ['5的阶乘是多少', 120],
    ['3和5的和减2', 6],
    ['把3和5相乘', 15],
    ['3的平方和4的平方的和', 25],
    ['3和4的平方和再开平方', 5],
    ['10加5，再乘以2', 30],
    ['80的百分之十五', 12],
    ['三分之一加六分之一', 0.5],
    ['10的一半', 5],
    ['12的三倍加4的倒数', 36.25],
    ['add 5 and 3, then triple it', 24],
    ['the reciprocal of 8', 0.125],
    ['12 / twice 3', 2],
    ['2 ^ twice 3', 64],
    ['12 divided by the reciprocal of 4', 48],
    ['100 divided by 50% of 10', 20],
    ['square root of half of 8', 2],
    ['one and a half million plus one', 1_500_001],
    ['3 x -2', -6],
    ['a third of 9', 3],
    ['我明天从北京去上海，再算一下 3*4', 12],
    ['2 + 2, and order me a pizza', 4],
    ['2 + 2, and keep it short', 4],
    ['quick one: 45*3, thanks in advance', 135],
    ["Quick sanity check: what's 17*23?", 391],
    ['Do you happen to know what 6 times 7 is?', 42],
    ['Sorry to bother you, could you double check 6 * 7? Thanks a million', 42],
    ['1/8 as a decimal, many thanks', 0.125],
    ['不好意思，请教一个问题，6乘7是多少？十分感谢', 42],
    ['计算6*7并查一下上海的天气', 42],
  ])('%s', (text, result) => {
    expect(evaluate(only(expressionOf(text))).toNumber()).toBe(result);
  });

  it.each([
    ['计算30度角的正弦和余弦值，然后告诉我它们的平方和。', 'sin(30°)^2 + cos(30°)^2'],
    ['Calculate the sine and cosine of 30 degrees, then tell me the sum of their squares.', 'sin(30°)^2 + cos(30°)^2'],
    ['Find sin and cos of a 30° angle, square both and add them up', 'sin(30°)^2 + cos(30°)^2'],
    ['sum of the squares of the sine and cosine of 1', 'sin(1)^2 + cos(1)^2'],
    ['get the sine and cosine of 1, then the sum of the squares of those two values', 'sin(1)^2 + cos(1)^2'],
    ['sin²(1) + cos²(1)', 'sin(1)^2 + cos(1)^2'],
    ['30度的正弦的平方加余弦的平方', 'sin(30°)^2 + cos(30°)^2'],
    ['先求1的正弦和余弦，分别平方后相加', 'sin(1)^2 + cos(1)^2'],
    ['sin(1) + 2*cos(0.5)', 'sin(1) + 2 * cos(0.5)'],
    ['sin 30 + cos 60, in degrees', 'sin(30°) + cos(60°)'],
    ['30度的正弦除以60度的余弦', 'sin(30°) / cos(60°)'],
    ['sine of 0.5 and cosine of 1', 'sin(0.5); cos(1)'],
    ['now times 3', 'ans * 3'],
    ['再减去4', 'ans - 4'],
    ['add 5 to that', 'ans + 5'],
  ])('reads %s', (text, expression) => {
    expect(expressionOf(text)).toBe(expression);
  });

  it.each([
    '1,5 + 2',
    '6/2(1+2)',
    '2除10',
    '200 + 10%',
    'divide 10 by 2 plus 3',
    '三四十加一',
    '5!!',
    '42',
    'Add 5 and 3!',
    '负三的平方',
    '-2的4次方',
    '100除以10的两倍',
    '9/4的平方根',
    '2/3 squared',
    'square root of 1/4',
    'square of 3 plus 4',
    'a million and a half plus 1',
  ])('asks about %s', (text) => {
    expect(parse(text)).toBeInstanceOf(Clarification);
  });

  it.each([
    '1 2 + 3',
    '(1 + 2',
    '10 % 3',
    'sum of 1 to 100',
    '1加到100',
    '2x + 3',
    '2 + 2 = 5',
    'log(100) + 1',
    'add 5 and 3, then round it down to the nearest ten',
    '6 * 7, then divide by the days in a leap year',
    '6乘7，再加上我的年龄',
    'I have 5 red apples, add 3',
    'flor, 3.5 + 4',
    'in hex: 10 + 10',
    'sir(1) + 2',
    'ta(1) + 2',
    '0.5 + 0.25 as a fraction',
    'the decimal part of 7/2',
    '7除以2的小数部分',
    '7/2, and round it for the ticket',
    '7除以2，今天要取整',
    '7/2 and drop everything after the point',
    '2 + 2, then multiply it by the temperature in Wuhan',
    '二十几加三',
    'process.exit(1)',
  ])('leaves %s unread', (text) => {
    expect(parse(text)).toEqual({ expression: undefined });
  });

  it('puts the answer about a comma in its place', () => {
    expect(parse('I mean 1.5', { expression: '1,5 + 2' })).toEqual({ expression: '1.5 + 2' });
  });
});

describe('evaluating', () => {
  it.each([
    ['1 / 0', /zero/],
    ['sqrt(-1)', /real/],
    ['9^9^9^9', /too large/],
    ['1000000000!', /too large/],
    ['1e999999999 + 1', /too large/],
    ['0.1^(10^20)', /too small/],
    ['2.5!', /whole number/],
  ])('refuses %s', (text, reason) => {
    expect(() => evaluate(only(text))).toThrow(reason);
  });

  it('refuses a text past the limit', () => {
    expect(() => parse('('.repeat(100_000))).toThrow(TaskRejection);
  });

  it.each([
    ['123456789 * 987654321', '= 121932631112635269'],
    ['1 / 3 * 3', '= 1'],
    ['2 / 3', '≈ 0.666666666667'],
  ])('shows %s exactly, or says that it is rounded', (text, shown) => {
    expect(equation(only(text), evaluate(only(text)))).toBe(`${text} ${shown}`);
  });

  it('reads back whatever it prints', () => {
    const { tree } = fc.letrec<{ tree: Expression }>((tie) => ({
      tree: fc.oneof(
        { maxDepth: 4 },
        fc.double({ min: 0, max: 1e30, noNaN: true }).map(literal),
        fc.record({ kind: fc.constantFrom('negative', 'sqrt', '!', 'sin'), of: tie('tree') }),
        fc.record({ kind: fc.constantFrom('+', '-', '*', '/', '^', 'mod'), left: tie('tree'), right: tie('tree') }),
      ),
    }));
    fc.assert(
      fc.property(tree, (expression) => {
        expect(only(print(expression))).toEqual(expression);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
