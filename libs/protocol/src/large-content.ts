import { hash } from 'node:crypto';

/** 64 KiB, in base64. A part's `text` or `raw` is large from this length on. */
export const LARGE_CONTENT_LENGTH = 87_384;

const REMEMBERED = 16;
const SLICE_LENGTH = 256 * 1024;

/**
 * The large `text` or `raw` of a part. One request validates, stores, digests and returns the same content, and this
 * remembers what each pass over it found. Whatever is as large as the content is held weakly, and made again if needed.
 */
export class LargeContent {
  private static readonly latest: WeakRef<LargeContent>[] = [];
  private static readonly ofParts = new WeakMap<object, LargeContent>();

  private isCanonical?: boolean;
  private knownAscii?: boolean;
  private needsEscaping?: boolean;
  private knownDigest?: string;
  private decoded?: WeakRef<Buffer>;
  private encoded?: WeakRef<{ escaped: string }>;

  private constructor(readonly text: string) {}

  /** What is found out is kept for as long as `part`, if one is given. */
  static of(text: string, part?: object): LargeContent {
    const { latest, ofParts } = LargeContent;
    let content = part && ofParts.get(part);
    if (content?.text === text) return content;
    content = latest.find((known) => known.deref()?.text === text)?.deref();
    if (!content) {
      content = new LargeContent(text);
      if (latest.unshift(new WeakRef(content)) > REMEMBERED) latest.pop();
    }
    if (part) ofParts.set(part, content);
    return content;
  }

  /** Whether the text is standard base64, which alone comes back the same from its bytes. */
  get isBase64(): boolean {
    return (this.isCanonical ??= this.isAscii && isStandardBase64(this.text, this.bytes));
  }

  get isAscii(): boolean {
    return (this.knownAscii ??= Buffer.byteLength(this.text) === this.text.length);
  }

  /** The text, read as base64. */
  get bytes(): Buffer {
    let bytes = this.decoded?.deref();
    if (!bytes) this.decoded = new WeakRef((bytes = Buffer.from(this.text, 'base64')));
    return bytes;
  }

  /** Of `bytes`. */
  get sha256(): string {
    return (this.knownDigest ??= hash('sha256', this.bytes));
  }

  /** The text as it stands between the quotes of a JSON string. */
  get escaped(): string {
    if (this.isCanonical || this.needsEscaping === false) return this.text;
    const known = this.encoded?.deref();
    if (known) return known.escaped;
    const escaped = JSON.stringify(this.text).slice(1, -1);
    this.needsEscaping = escaped.length > this.text.length;
    if (!this.needsEscaping) return this.text;
    this.encoded = new WeakRef({ escaped });
    return escaped;
  }

  /** `escaped`, a slice at a time, with the quickest encoding that gives its UTF-8. */
  *slices(): Iterable<[slice: string, encoding: 'latin1' | 'utf8']> {
    const { escaped } = this;
    const encoding = this.isAscii ? 'latin1' : 'utf8';
    for (let start = 0, end = 0; start < escaped.length; start = end) {
      end = start + SLICE_LENGTH;
      // A surrogate pair stays in one slice.
      if (escaped.codePointAt(end - 1)! > 0xffff) end++;
      yield [escaped.slice(start, end), encoding];
    }
  }
}

/**
 * For ASCII text and what Node decoded from it, without encoding all of that again. Node skips what is not a digit,
 * which leaves bytes missing, but it takes the URL-safe digits, and ignores the last digit's spare bits.
 */
function isStandardBase64(text: string, bytes: Buffer): boolean {
  const lastGroup = text.length - 4;
  if (text.length % 4 !== 0 || text.includes('-') || text.includes('_')) return false;
  return (
    bytes.length === Buffer.byteLength(text, 'base64') &&
    bytes.toString('base64', (lastGroup / 4) * 3) === text.slice(lastGroup)
  );
}
