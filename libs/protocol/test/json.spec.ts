import { hash } from 'node:crypto';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { JsonText, LargeContent, ObjectBudget, pruneJson, toJson } from '../src/index.js';

const SEED = { seed: 15, numRuns: 60 };

it('writes, copies and digests a message with large content exactly as JSON does', () => {
  const content = fc
    .tuple(fc.nat(255), fc.constantFrom('', '', '"', '\n', 'é', '\ud800'))
    .map(([byte, flaw]) => Buffer.alloc(70_002, byte).toString('base64') + flaw);
  // Some of these have a surrogate pair across the end of a slice.
  const emoji = fc.nat(1).map((shift) => 'a'.repeat(shift) + '😀'.repeat(140_000));
  const large = fc.oneof(fc.record({ raw: content }), fc.record({ text: fc.oneof(content, emoji) }));
  const part = fc.oneof(large, fc.record({ data: fc.oneof(large, fc.jsonValue()) }));
  fc.assert(
    fc.property(fc.array(part, { maxLength: 5 }), (parts) => {
      const value = { message: { parts }, history: [{ parts: parts.toReversed() }] };
      const [text, json] = [new JsonText(value), JSON.stringify(value)];
      expect(text.toString() === json).toBe(true);
      expect(JSON.stringify(text.parse()) === json).toBe(true);
      expect(text.sha256()).toBe(hash('sha256', json));
      expect(JSON.stringify(value) === json).toBe(true);
    }),
    { ...SEED, numRuns: 30 },
  );
});

it('takes content for base64 exactly when it comes back the same from its bytes', () => {
  const flawed = fc
    .tuple(
      fc.base64String({ minLength: 4 }),
      fc.nat(),
      fc.string({ unit: fc.constantFrom(...'A/=-_ \n"\0éŁ'.split('')), maxLength: 4 }),
    )
    .map(([text, at, flaw]) => text.slice(0, at % text.length) + flaw + text.slice((at % text.length) + flaw.length));
  fc.assert(
    fc.property(flawed, (text) => {
      expect(LargeContent.of(text).isBase64).toBe(Buffer.from(text, 'base64').toString('base64') === text);
    }),
    { ...SEED, numRuns: 5000 },
  );
});

it('writes what a part holds now, when its large content was replaced', () => {
  const part = { text: 'a'.repeat(100_000) };
  toJson([part]);
  part.text = '"'.repeat(100_000);
  expect(toJson([part]) === JSON.stringify([part])).toBe(true);
});

it('prunes deep JSON, whatever brackets, quotes and backslashes its strings hold', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('"', '\\', '[', ']', 'a') }), (text) => {
      const pruned = pruneJson(JSON.stringify([text, [text], text]), 2, new ObjectBudget(2));
      expect(JSON.parse(pruned)).toEqual([text, [], text]);
    }),
    SEED,
  );
});
