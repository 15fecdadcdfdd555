import { JsonText } from '#protocol';

/** A 128-bit digest of some values, shaped as a UUID. The same values always give the same one. */
export function keyOf(...values: unknown[]): string {
  const hex = new JsonText(values).sha256();
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20, 32)}`;
}

/** The key of the wait that times a question out. */
export const timeoutKey = (question = ''): string => `?${question}`;
