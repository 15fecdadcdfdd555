import { createHash, hash, type Hash, randomUUID } from 'node:crypto';
import { LARGE_CONTENT_LENGTH, LargeContent } from './large-content.js';

/** JSON is the sum of its pieces. */
export type JsonPiece = string | LargeContent;

/** The fields through which a request, an answer or a log entry holds parts. Content elsewhere is written the slow way. */
const TOWARDS_PARTS = new Set(
  'params result tasks task status history artifactUpdate artifacts artifact message call parts'.split(' '),
);
/** Stands in for large content. It is in nothing that leaves the process, so no user's text can hold it. */
const MARK = randomUUID();

/** A value without its parts' large content, which `JSON.stringify` would search for characters to escape each time. */
export class Outline {
  readonly value: unknown;
  readonly contents: LargeContent[] = [];
  private putBackSoFar = 0;

  constructor(whole: unknown) {
    this.value = mapContent(whole, (text, part) => {
      if (text.length < LARGE_CONTENT_LENGTH) return text;
      this.contents.push(LargeContent.of(text, part));
      return MARK;
    });
  }

  /** Takes the outline's JSON, whole or in consecutive parts, and gives the whole value's. */
  putBack(json: string): JsonPiece[] {
    if (this.putBackSoFar === this.contents.length) return [json];
    return json.split(MARK).flatMap((piece, n) => (n === 0 ? piece : [this.contents[this.putBackSoFar++]!, piece]));
  }
}

/** What `JSON.stringify` gives for a value, with its large content apart. */
export class JsonText<Value = unknown> {
  readonly pieces: readonly JsonPiece[];
  private readonly outlined: string;
  private readonly contents: readonly LargeContent[];

  constructor(value: Value) {
    const outline = new Outline(value);
    this.outlined = JSON.stringify(outline.value);
    this.contents = outline.contents;
    this.pieces = outline.putBack(this.outlined);
  }

  /** Unlike `join`, adding strings copies nothing until the sum is read. */
  toString(): string {
    return this.pieces.reduce<string>((whole, piece) => whole + textOf(piece), '');
  }

  /** What `JSON.parse` would give. Large content is shared with the value, and not copied. */
  parse(): Value {
    const copy = JSON.parse(this.outlined) as Value;
    if (this.contents.length === 0) return copy;
    let next = 0;
    return mapContent(copy, (text) => (text === MARK ? this.contents[next++]!.text : text)) as Value;
  }

  sha256(): string {
    return this.contents.length === 0 ? hash('sha256', this.outlined) : this.addTo(createHash('sha256')).digest('hex');
  }

  addTo(digest: Hash): Hash {
    for (const piece of this.pieces) {
      if (typeof piece === 'string') digest.update(piece);
      else for (const slice of piece.slices()) digest.update(...slice);
    }
    return digest;
  }
}

export const toJson = (value: unknown): string => new JsonText(value).toString();

/** Gives undefined for what is not JSON. The parser's own error would quote the text, which may be a secret. */
export function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const textOf = (piece: JsonPiece): string => (typeof piece === 'string' ? piece : piece.escaped);

/** Replaces each part's `text` or `raw`, in the order of the JSON. It copies only what leads to a change. */
function mapContent(value: unknown, replace: (text: string, part: object) => string): unknown {
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return value;
  if (Array.isArray(value)) {
    let items: unknown[] = value;
    for (let n = 0; n < value.length; n++) {
      const item = mapContent(value[n], replace);
      if (!Object.is(item, value[n])) (items = items === value ? [...items] : items)[n] = item;
    }
    return items;
  }
  let fields = value as Record<string, unknown>;
  for (const key in value) {
    const field = fields[key];
    let mapped = field;
    if (typeof field === 'string' && (key === 'text' || key === 'raw')) mapped = replace(field, value);
    else if (typeof field === 'object' && TOWARDS_PARTS.has(key)) mapped = mapContent(field, replace);
    if (!Object.is(mapped, field)) fields = { ...fields, [key]: mapped };
  }
  return fields;
}
