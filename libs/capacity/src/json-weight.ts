/** What V8 spends on an empty object or array, and on each further member of one. */
export const OBJECT_WEIGHT = 64;
const MEMBER_WEIGHT = 24;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, OPEN_OBJECT] = Buffer.from('"\\,[{');
/** No JSON string holds a line break, so one in an event stream's comment also ends what looked like a string. */
const ENDS_TEXT = /["\\\n]/g;

/** Estimates the bytes that JSON will take once parsed, piece by piece. `[{},{},…]` takes thirty times its length. */
export class JsonWeigher {
  private quoted = false;
  private escaped = false;

  weigh(piece: string): number {
    // One character outside Latin-1 doubles the size of its whole string.
    let weight = Buffer.byteLength(piece) === piece.length ? piece.length : 2 * piece.length;
    for (let at = 0; at < piece.length; at++) {
      if (this.escaped) {
        this.escaped = false;
      } else if (this.quoted) {
        ENDS_TEXT.lastIndex = at;
        if (!ENDS_TEXT.test(piece)) break;
        at = ENDS_TEXT.lastIndex - 1;
        this.quoted = this.escaped = piece.charCodeAt(at) === BACKSLASH;
      } else {
        const code = piece.charCodeAt(at);
        if (code === QUOTE) this.quoted = true;
        else if (code === COMMA) weight += MEMBER_WEIGHT;
        else if (code === OPEN_LIST || code === OPEN_OBJECT) weight += OBJECT_WEIGHT;
      }
    }
    return weight;
  }
}

export function weighJson(text: string): number {
  return new JsonWeigher().weigh(text);
}
