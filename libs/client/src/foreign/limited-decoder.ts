import { randomBytes } from 'node:crypto';
import { BinaryReader } from '@bufbuild/protobuf/wire';
import { isIndex, objectOf } from '#protocol';

const TOO_MANY_FIELDS = new RangeError('The message has more fields than were charged');
/** Hides from the decoder that a key is an index, for which it would reserve up to 12 KiB. No peer ever sees it. */
const MARK = `#${randomBytes(6).toString('base64url')}`;

/**
 * Stops one of the SDK's decoders after so many fields. They take a reader in place of bytes, and read each field's
 * tag, and then its length, with `uint32`.
 */
export function decodeWithin(fields: number, bytes: Buffer, decode: (bytes: Buffer) => unknown): unknown {
  const reader = new BinaryReader(bytes);
  const [uint32, string] = [reader.uint32.bind(reader), reader.string.bind(reader)];
  let [reads, marks] = [2 * fields, 0];
  reader.uint32 = () => {
    if (--reads < 0) throw TOO_MANY_FIELDS;
    return uint32();
  };
  reader.string = () => {
    const text = string();
    if (!isIndex(text)) return text;
    marks++;
    return MARK + text;
  };
  try {
    const message = decode(reader as unknown as Buffer);
    return marks > 0 ? withoutMarks(message) : message;
  } catch (error) {
    if (error === TOO_MANY_FIELDS) return undefined;
    throw error;
  }
}

function withoutMarks(value: unknown): unknown {
  if (typeof value === 'string') return unmarked(value);
  if (Array.isArray(value)) return value.map(withoutMarks);
  if (typeof value !== 'object' || value === null || value instanceof Date || ArrayBuffer.isView(value)) return value;
  return objectOf(Object.entries(value).map(([key, member]) => [unmarked(key), withoutMarks(member)]));
}

const unmarked = (text: string): string => (text.startsWith(MARK) ? text.slice(MARK.length) : text);
