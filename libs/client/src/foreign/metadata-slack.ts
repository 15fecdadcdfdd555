import { isIndex } from '#protocol';

const SLOT_BYTES = 8;
/** V8 turns to a hash table for an index this far past the room, or for a large room that is this empty. */
const [FAR, LARGE_ROOM, SLOTS_PER_INDEX] = [1024, 5000, 36];

/**
 * The SDK copies each `metadata` key by key when it translates to or from A2A 0.3. For a key that is an index, V8 then
 * makes room for all lower ones, so `{"1000":0}` takes 12 KiB. This gives the bytes of that room, which weights leave out.
 */
export function metadataSlack(value: unknown, isCopied = false): number {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return 0;
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + metadataSlack(item, isCopied), 0);
  let slack = isCopied ? roomFor(Object.keys(value).filter(isIndex).map(Number)) * SLOT_BYTES : 0;
  for (const [key, member] of Object.entries(value)) {
    // A part's `data` is passed on as it is.
    if (isCopied || key !== 'data') slack += metadataSlack(member, isCopied || key === 'metadata');
  }
  return slack;
}

function roomFor(indexes: number[]): number {
  let slots = 0;
  for (const [nth, index] of indexes.entries()) {
    if (index - slots >= FAR) return 0;
    if (index >= slots) slots = Math.floor((index + 1) * 1.5) + 16;
    if (slots > Math.max(LARGE_ROOM, (nth + 1) * SLOTS_PER_INDEX)) return 0;
  }
  return slots;
}
