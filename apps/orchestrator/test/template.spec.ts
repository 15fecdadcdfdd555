import { evaluate } from '@marcbachmann/cel-js';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compileTemplate } from '../src/workflows/expressions/template.js';
import { toCel, toJson } from '../src/workflows/expressions/values.js';

function render(template: unknown, input: unknown = {}): unknown {
  const compiled = compileTemplate(template, [], {
    expression() {},
    mistake(message) {
      throw new Error(message);
    },
  });
  return compiled({ input: toCel(input), steps: new Map() });
}

describe('a template', () => {
  const input = { n: 7, half: 0.5, name: 'Ada', list: [1, 2, 3], at: 1, constructor: { deep: null } };

  it.each([
    ['${input.n}', 7],
    [' ${input.list}\n', [1, 2, 3]],
    ['n=${input.n}, ${input.list}, $${input.half}', 'n=7, [1,2,3], $0.5'],
    ["${'${'}literal}", '${literal}'],
    ['${ {"a": {"b": "}"}} }', { a: { b: '}' } }],
    [{ a: ['${input.name}', 1, null] }, { a: ['Ada', 1, null] }],
    ['${input.constructor}', { deep: null }],
    ['${has(input.missing) ? 1 : input.?missing.orValue(2)}', 2],
    ['${has(input.constructor.deep)}', true],
    ['${input.name.matches("^A.a$")}', true],
    ['${cel.bind(x, input.n, [x, "x"])}', [7, 'x']],
    ['${["a", input.name].join(", ")}', 'a, Ada'],
    ['${timestamp("2024-01-01T00:00:00Z") + duration("1h")}', '2024-01-01T01:00:00.000Z'],
  ])('renders %j', (template, expected) => {
    expect(render(template, input)).toEqual(expected);
  });

  it.each([
    ['input.n + 1', 8],
    ['2 * input.half', 1],
    ['input.n / 2', 3.5],
    ['input.n % 2 == 1', true],
    ['input.n * 2.0 == 14', true],
    ['double(input.n) == 7', true],
    ['input.n in [6, 7]', true],
    ['input.list == [1, 2, 3]', true],
    ['input.list + [4]', [1, 2, 3, 4]],
    ['input.list[input.at]', 2],
    ['size(input.list) * input.half', 1.5],
    ['size(input.list) == input.n - 4', true],
    ['string(input.n)', '7'],
    ['input.list.filter(x, x > 1).map(x, x * 10)', [20, 30]],
    ['0.000000000001 * 1e12', 1],
  ])('mixes JSON numbers and literals in %s', (expression, expected) => {
    expect(render(`\${${expression}}`, input)).toEqual(expected);
  });

  it('never reads data as a template', () => {
    expect(render('say ${input.a}', { a: '${input.b}', b: 'secret' })).toBe('say ${input.b}');
  });

  it.each([
    ['${input.missing}', /No such key: missing, in \$\{input.missing\}/],
    ['${input.n / 0}', /Infinity/],
    ['${9007199254740993}', /too large/],
    ['${input.n', /no closing \}/],
    ['${nope(1)}', /nope/],
    ['${paid(1)}', /paid/],
  ])('says what is wrong with %s', (template, message) => {
    expect(() => render(template, input)).toThrow(message);
  });

  it('gives what CEL gives, although it is metered', () => {
    const { sum } = fc.letrec<{ sum: string }>((tie) => ({
      sum: fc.oneof(
        { maxDepth: 4 },
        fc.integer({ min: -9, max: 9 }).map(String),
        fc.tuple(tie('sum'), fc.constantFrom('+', '-', '*'), tie('sum')).map((parts) => parts.join(' ')),
        tie('sum').map((inner) => `-(${inner})`),
        fc.tuple(tie('sum'), tie('sum')).map(([a, b]) => `(${a} < ${b} || !true ? [${a}][0] : {'k': ${b}}.k)`),
      ),
    }));
    fc.assert(
      fc.property(sum, (source) => {
        expect(render(`\${${source}}`)).toBe(toJson(evaluate(source)));
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe('the cost of an expression', () => {
  const list = Array.from({ length: 10_000 }, (_, index) => index);
  const doubling = (twice: string) =>
    `${"cel.bind(a, ['x'], "}${`cel.bind(a, ${twice}, `.repeat(40)}a${')'.repeat(41)}`;

  it.each([
    ['nested loops', 'input.list.map(a, input.list.map(b, input.list.map(c, 1)))'],
    ['nested loops whose error is passed over', 'input.list.exists(a, input.list.exists(b, false)) || true'],
    ['a list that doubles', doubling('a + a')],
    ['a tree that doubles', doubling('[a, a]')],
  ])('is refused for %s', (_, source) => {
    expect(() => render(`\${${source}}`, { list })).toThrow(/too much data/);
  });

  it('is linear for a loop that looks things up', () => {
    expect(render('${input.list.all(i, input.list[i] < size(input.list))}', { list })).toBe(true);
  });

  it('is linear for a pattern that would backtrack', () => {
    expect(render('${input.matches("^(a+)+$")}', `${'a'.repeat(5000)}!`)).toBe(false);
  });

  it('allows for passing on a large file', () => {
    const raw = 'A'.repeat(16 * 1024 * 1024);
    expect(render('${input.raw}', { raw })).toHaveLength(raw.length);
  });
});
