import type { JsonText } from '#protocol';
import { KeyWeigher, ObjectKeys } from './key-weight.js';

/** What V8 spends on an empty object or array, and on each further member of one. */
export const OBJECT_WEIGHT = 64;
export const MEMBER_WEIGHT = 24;
/** Keys that agree for so long count as one. Their text weighs about as much as a new key does. */
const LONGEST_KEY = 128;

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[{}');

/** Estimates the bytes that JSON will take once parsed, piece by piece. `[{},{},…]` takes thirty times its length. */
export class JsonWeigher {
  private quoted = false;
  /** The piece before ended with a backslash, which escapes the first character of this one. */
  private escaped = false;
  /** Where the next of each is in this piece, so that no stretch is searched twice. */
  private quote = -1;
  private lineEnd = -1;
  private readonly keys = new KeyWeigher();
  private readonly openObjects: ObjectKeys[] = [];
  /** What earlier pieces held of the latest string, which may turn out to be a key. */
  private begun = '';

  weigh(piece: string): number {
    // One character outside Latin-1 doubles the size of its whole string.
    let weight = Buffer.byteLength(piece) === piece.length ? piece.length : 2 * piece.length;
    this.quote = this.lineEnd = -1;
    let [from, to] = [0, 0];
    for (let at = 0; at < piece.length; at++) {
      if (this.escaped) {
        this.escaped = false;
      } else if (this.quoted) {
        to = at = this.passText(piece, at);
      } else {
        const code = piece.charCodeAt(at);
        if (code === QUOTE) {
          this.quoted = true;
          this.begun = '';
          from = at + 1;
        } else if (code === COLON) this.addKey(this.latestString(piece, from, to));
        else if (code === COMMA) weight += MEMBER_WEIGHT;
        else if (code === OPEN_LIST) weight += OBJECT_WEIGHT;
        else if (code === OPEN_OBJECT) {
          weight += OBJECT_WEIGHT;
          this.openObjects.push(new ObjectKeys());
        } else if (code === CLOSE_OBJECT) weight += this.keys.weightOf(this.openObjects.pop() ?? new ObjectKeys());
      }
    }
    this.begun = this.latestString(piece, from, this.quoted ? piece.length : to);
    return weight;
  }

  private latestString(piece: string, from: number, to: number): string {
    return this.begun + piece.slice(from, Math.min(to, from + LONGEST_KEY - this.begun.length));
  }

  /** An event stream also has colons outside any object. A digit that is written as an escape is still a digit. */
  private addKey(key: string): void {
    const object = this.openObjects.at(-1);
    if (object) this.keys.add(object, key.includes('\\') ? key.replaceAll('\\u003', '') : key);
  }

  /**
   * Gives the place of the next quote in a string, and notes whether that ends it. No JSON string holds a line break, so
   * one in an event stream's comment also ends what looked like a string.
   */
  private passText(piece: string, from: number): number {
    if (this.lineEnd < from) this.lineEnd = placeOf('\n', piece, from);
    if (this.quote < from) this.quote = placeOf('"', piece, from);
    const end = Math.min(this.quote, this.lineEnd);
    let backslashes = 0;
    while (end - backslashes > from && piece.charCodeAt(end - backslashes - 1) === BACKSLASH) backslashes++;
    if (end === piece.length) this.escaped = backslashes % 2 === 1;
    else this.quoted = backslashes % 2 === 1;
    return end;
  }
}

export function weighJson(json: string | JsonText): number {
  const weigher = new JsonWeigher();
  if (typeof json === 'string') return weigher.weigh(json);
  let weight = 0;
  for (const piece of json.pieces)
    weight += typeof piece === 'string' ? weigher.weigh(piece) : piece.escaped.length * (piece.isAscii ? 1 : 2);
  return weight;
}

/** The weight of a parsed value's objects, arrays and members, and with `keys` of its keys, without its text and bytes. */
export function weighStructure(value: unknown, keys?: KeyWeigher): number {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return 0;
  let weight = OBJECT_WEIGHT + (keys && !Array.isArray(value) ? keys.weigh(Object.keys(value)) : 0);
  for (const member of Object.values(value)) weight += MEMBER_WEIGHT + weighStructure(member, keys);
  return weight;
}

function placeOf(character: string, text: string, from: number): number {
  const at = text.indexOf(character, from);
  return at < 0 ? text.length : at;
}
