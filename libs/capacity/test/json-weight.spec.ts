import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { JsonWeigher, KeyWeigher, weighJson, weighStructure } from '#capacity';
import { copyJson, objectOf } from '#protocol';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function heapTakenBy(build: () => unknown): number {
  const used = () => (collectGarbage(), process.memoryUsage().heapUsed);
  const before = used();
  const value = build();
  const taken = used() - before;
  expect(value).toBeDefined();
  return taken;
}

const many = (length: number, make: (nth: number) => string) => Array.from({ length }, (_, nth) => make(nth)).join();
const list = (length: number, item: (nth: number) => string) => `[${many(length, item)}]`;
const object = (length: number, key: (nth: number) => string | number) =>
  `{${many(length, (nth) => `"${key(nth)}":0`)}}`;

describe('the weight of JSON', () => {
  it('counts objects, and not the same characters inside a string', () => {
    const objects = JSON.stringify(Array.from({ length: 1000 }, () => ({})));
    expect(weighJson(objects)).toBeGreaterThan(20 * objects.length);
    const quoted = JSON.stringify(`"\\${objects}`);
    expect(weighJson(quoted)).toBe(quoted.length);
  });

  it.each([
    ['empty objects', list(50_000, () => '{}')],
    ['one wide object', object(90_000, (nth) => `k${nth}`)],
    ['objects that each have a key of their own', list(50_000, (nth) => `{"own${nth}":0}`)],
    ['objects with a low index', list(20_000, () => '{"34":0}')],
    ['objects with an escaped index', list(20_000, () => '{"\\u00334":0}')],
    ['objects with a high index', list(20_000, () => '{"1000":0}')],
    ['indexes with gaps', object(50_000, (nth) => nth * 16)],
  ])('is about what V8 takes for %s, or more', (_shape, json) => {
    const text = Buffer.from(json).toString();
    expect(heapTakenBy(() => JSON.parse(text))).toBeLessThan(1.2 * weighJson(text));
  });

  it.each([0, 1100, 20_000])('counts the keys of rows once, after %d objects with keys of their own', (others) => {
    const before = list(others, (nth) => `{"own${nth}":0}`);
    const rows = (length: number) =>
      weighJson(`[${before},${list(length, () => object(20, (nth) => `column${nth}`))}]`);
    const inLists = (length: number) => weighJson(list(length, () => list(20, (nth) => `"column${nth}  "`)));
    expect(rows(2000) - rows(1000)).toBe(inLists(2000) - inLists(1000));
  });

  const key = fc.oneof(fc.string(), fc.string({ minLength: 120, maxLength: 140 }), fc.nat(200).map(String));
  const document = fc.array(fc.dictionary(key, fc.jsonValue({ maxDepth: 1 })), { minLength: 10 });

  it('is the same wherever the text is cut', () => {
    const json = fc.oneof(
      fc.json(),
      document.map((value) => JSON.stringify([value, value])),
    );
    const property = fc.property(json, fc.integer({ min: 1, max: 200 }), (text, step) => {
      const weigher = new JsonWeigher();
      let weight = 0;
      for (let at = 0; at < text.length; at += step) weight += weigher.weigh(text.slice(at, at + step));
      expect(weight).toBe(weighJson(text));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('counts the keys of a parsed value too', () => {
    const text = list(1000, (nth) => `{"own${nth}":0,"34":0}`);
    const weight = text.length + weighStructure(JSON.parse(text), new KeyWeigher());
    expect(weight / weighJson(text)).toBeCloseTo(1, 0.7);
  });
});

describe('an object of keys that a user chose', () => {
  it('is what Object.fromEntries gives, and so is its copy', () => {
    const key = fc.oneof(fc.string(), fc.nat().map(String), fc.constantFrom('__proto__', '01', '4294967295', '1'));
    const property = fc.property(fc.array(fc.tuple(key, fc.jsonValue())), (entries) => {
      const expected = JSON.stringify(Object.fromEntries(entries));
      expect(JSON.stringify(objectOf(entries))).toBe(expected);
      expect(JSON.stringify(copyJson(JSON.parse(expected)))).toBe(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('takes no room for the indexes below its own', () => {
    const objects = () => Array.from({ length: 10_000 }, () => objectOf([['1000', 0]]));
    expect(heapTakenBy(objects) / 10_000).toBeLessThan(400);
    expect(heapTakenBy(() => copyJson(objects())) / 10_000).toBeLessThan(400);
  });
});
