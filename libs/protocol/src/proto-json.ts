import { z } from 'zod';
import { invalidParams } from './errors.js';
import { fieldName } from './json-limits.js';
import { LARGE_CONTENT_LENGTH, LargeContent } from './large-content.js';
import type { Metadata } from './model.js';

/** Schemas for the JSON form of protocol buffers. */

export function isObject(value: unknown): value is Metadata {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Fields of a `oneof` have presence, so an empty string in one is content. */
const CONTENT_FIELDS = new Set(['text', 'raw', 'bytes', 'fileWithBytes']);

/** Takes each field under either of its names, reads `null` and `""` as unset, and ignores unknown fields. */
export function protoMessage<Shape extends z.ZodRawShape>(shape: Shape) {
  const fields = Object.keys(shape).map((name) => ({
    name,
    alias: name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
    keepsEmpty: CONTENT_FIELDS.has(name),
  }));
  return z.preprocess((given) => {
    if (!isObject(given)) return given;
    const known: Metadata = {};
    for (const { name, alias, keepsEmpty } of fields) {
      const value = given[name] ?? given[alias];
      if (value === undefined) continue;
      // `data` is a google.protobuf.Value, of which null is one.
      if (name === 'data' || (value !== null && (value !== '' || keepsEmpty))) known[name] = value;
    }
    return known;
  }, z.object(shape));
}

/** An enum by name or number. `names` is in the order of the numbers, from 1; the value 0 is unset. */
export function protoEnum<const Name extends string>(unspecified: string, names: readonly Name[]) {
  return z.preprocess((given) => {
    if (given === undefined || given === 0 || given === unspecified) return undefined;
    return typeof given === 'number' ? (names[given - 1] ?? given) : given;
  }, z.enum(names).optional());
}

/** Its length is checked before its items, so that a huge list is refused at once. */
export function repeated<Item extends z.ZodType>(item: Item, max: number) {
  return z
    .custom<z.input<Item>[]>((given) => !Array.isArray(given) || given.length <= max, `has more than ${max} items`)
    .pipe(z.array(item));
}

export function integer(min: number, max = 2 ** 31 - 1) {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.preprocess(
    (given) => (typeof given === 'string' && /^-?\d+$/.test(given) ? Number(given) : given),
    z.int(error).min(min, error).max(max, error),
  );
}

/** A field that a reader of 0.3 hands on as it is, for 1.0's schema to validate. */
export const handedOn = z.unknown().optional();

/** Passed through and not copied, since a copy would lose a `__proto__` key. */
export const struct = z.custom<Metadata>(isObject, 'expected an object');

/** Either base64 alphabet, with or without padding. It gives the standard form. */
export const bytes = z
  .string()
  .refine((text) => isLargeAndStandard(text) || isBase64(text), 'expected base64')
  .transform((text) => (isLargeAndStandard(text) ? text : Buffer.from(text, 'base64').toString('base64')));

function isLargeAndStandard(text: string): boolean {
  return text.length >= LARGE_CONTENT_LENGTH && LargeContent.of(text).isBase64;
}

function isBase64(text: string): boolean {
  const padding = text.endsWith('==') ? 2 : Number(text.endsWith('='));
  const digits = text.slice(0, text.length - padding);
  return !/[^\w+/-]/.test(digits) && digits.length % 4 !== 1 && (padding === 0 || text.length % 4 === 0);
}

/** @throws A2aError that names the first field at fault. */
export function parseParams<Schema extends z.ZodType>(schema: Schema, params: unknown): z.output<Schema> {
  const result = schema.safeParse(params);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues as [z.core.$ZodIssue];
  const problem = message.endsWith('received undefined') ? 'is required' : message.replace(/^Invalid \w+: /, '');
  throw invalidParams(fieldName(path), problem, result.error.issues);
}
