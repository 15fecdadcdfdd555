import { expect, it } from 'vitest';
import { z } from 'zod';
import { postSchemaOf } from '../src/execution/callback-schema.js';

const takes = (field, value) =>
  z.fromJSONSchema(JSON.parse(JSON.stringify(postSchemaOf(z.object({ field }))))).safeParse({ field: value }).success;

it.each([
  ['a pattern that ignores case', z.string().regex(/^ok$/i), 'OK'],
  ['a Unicode pattern', z.string().regex(/^\p{L}+$/u), 'é'],
  ['a format with its own pattern', z.email({ pattern: z.regexes.unicodeEmail }), 'é@example.com'],
  ['a GUID', z.guid(), '00000000-0000-0000-0000-000000000001'],
  ['a coercion', z.coerce.number().positive().optional(), '12'],
  ['a trimmed text', z.string().trim().max(2), ' ab '],
  ['a fallback', z.enum(['paid', 'other']).catch('other'), 'held'],
  ['a preprocessed value', z.preprocess(Number, z.number()), '3'],
])("takes what the skill's schema takes: %s", (_, field, value) => {
  expect([field.safeParse(value).success, takes(field, value)]).toEqual([true, true]);
});

it.each([
  [z.number().positive(), -1],
  [z.email(), 'nobody'],
  [z.string().regex(/^ok$/), 'OK'],
  [z.string().trim(), 3],
  [z.string(), undefined],
])('refuses what plainly does not fit: %#', (field, value) => {
  expect(takes(field, value)).toBe(false);
});
