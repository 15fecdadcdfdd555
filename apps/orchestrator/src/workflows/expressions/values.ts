import { objectOf } from '#protocol';

/** A mistake in an expression, or in the data that it was given. Its message is for the workflow's author. */
export class ExpressionError extends Error {}

/** Objects become Maps, in which a key such as `constructor` is a key like any other. */
export function toCel(json: unknown): unknown {
  if (Array.isArray(json)) return json.map(toCel);
  if (typeof json !== 'object' || json === null) return json ?? null;
  const entries = Object.entries(json).filter(([, value]) => value !== undefined);
  return new Map(entries.map(([key, value]) => [key, toCel(value)]));
}

/** Refuses what JSON would silently change, such as the Infinity of a division by zero. */
export function toJson(value: unknown): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') {
    if (Number.isFinite(value)) return value;
    throw new ExpressionError(`the result is ${value}, which is not a JSON number`);
  }
  if (typeof value === 'bigint') {
    if (Number.isSafeInteger(Number(value))) return Number(value);
    throw new ExpressionError(`${value} is too large for a JSON number; convert it with string()`);
  }
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  const entries = entriesOf(value);
  if (entries) return objectOf(entries.map(([key, entry]) => [String(key), toJson(entry)]));
  throw new ExpressionError('the result has no JSON form; convert it with string(), int() or orValue()');
}

/** The entries of a CEL map, which is a Map when it came from data and a plain object when it is a literal. */
export function entriesOf(value: unknown): [unknown, unknown][] | undefined {
  if (value instanceof Map) return [...value];
  if (typeof value !== 'object' || value === null) return undefined;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || prototype === Object.prototype ? Object.entries(value) : undefined;
}
