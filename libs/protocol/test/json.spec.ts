import fc from 'fast-check';
import { expect, it } from 'vitest';
import { jsonCopy, ObjectBudget, pruneJson, toJson } from '../src/index.js';

const SEED = { seed: 15, numRuns: 60 };

it('writes and copies a message with large inline files exactly as JSON does', () => {
  const large = fc.tuple(fc.nat(255), fc.constantFrom('', '', '"', '\n', 'é')).map(([byte, flaw]) => ({
    raw: Buffer.alloc(70_002, byte).toString('base64') + flaw,
  }));
  const part = fc.oneof(large, fc.record({ data: fc.oneof(large, fc.jsonValue()) }));
  fc.assert(
    fc.property(fc.array(part, { maxLength: 5 }), (parts) => {
      const [value, json] = [{ message: { parts } }, JSON.stringify({ message: { parts } })];
      expect(toJson(value) === json).toBe(true);
      expect(JSON.stringify(jsonCopy(value, json)) === json).toBe(true);
    }),
    SEED,
  );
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
