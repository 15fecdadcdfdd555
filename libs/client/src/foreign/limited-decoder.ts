import { BinaryReader } from '@bufbuild/protobuf/wire';
import { OBJECT_WEIGHT } from '#capacity';
import { isIndex } from '#protocol';
import type { Decoded } from '../transport/reply-memory.js';

const TOO_MANY_FIELDS = new RangeError('The message has more fields than were charged');
/** The tags of a map entry's key, and of a `Value` that is a `Struct`. */
const [KEY_TAG, STRUCT_TAG] = [10, 42];
/** Given a key that is an index, V8 makes room for half as many items again, unless it is far above the one before. */
const [ROOM_PER_INDEX, FAR] = [12, 1024];

/**
 * Stops one of the SDK's decoders after so many fields. They take a reader in place of bytes, and read each field's
 * tag, and then its length, with `uint32`. They set an object's keys one by one, and the room that this leaves for
 * missing indexes counts as fields too.
 */
export function decodeWithin(
  fields: number,
  bytes: Buffer,
  decode: (bytes: Buffer) => unknown,
): Decoded<unknown> | undefined {
  const reader = new BinaryReader(bytes);
  const [uint32, string] = [reader.uint32.bind(reader), reader.string.bind(reader)];
  let [reads, lastRead, lastIndex, slack] = [0, 0, 0, 0];
  reader.uint32 = () => {
    if (++reads / 2 + slack / OBJECT_WEIGHT > fields) throw TOO_MANY_FIELDS;
    if ((lastRead = uint32()) === STRUCT_TAG) lastIndex = 0;
    return lastRead;
  };
  reader.string = () => {
    const [tag, text] = [lastRead, string()];
    if (tag !== KEY_TAG || !isIndex(text)) return text;
    const gap = Number(text) - (Number(text) > lastIndex ? lastIndex : 0);
    if (gap < FAR) slack += gap * ROOM_PER_INDEX;
    lastIndex = Number(text);
    return text;
  };
  try {
    return { message: decode(reader as unknown as Buffer), slack };
  } catch (error) {
    if (error === TOO_MANY_FIELDS) return undefined;
    throw error;
  }
}
