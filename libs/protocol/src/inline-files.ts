import { hash, randomUUID } from 'node:crypto';

/** 64 KiB, in base64. An inline file of this length is stored apart from the log, and is not scanned more than it must be. */
export const LARGE_INLINE_LENGTH = 87_384;

export class InlineFile {
  /** A request meets the same file many times in a row. The reference is weak, so that it holds no memory. */
  private static latest?: WeakRef<InlineFile>;
  private knownDigest?: string;

  private constructor(
    readonly base64: string,
    readonly bytes: Buffer,
  ) {}

  /** Gives nothing unless the text is large, and is standard base64, which alone comes back the same from its bytes. */
  static of(text: unknown): InlineFile | undefined {
    if (typeof text !== 'string' || text.length < LARGE_INLINE_LENGTH) return undefined;
    const latest = InlineFile.latest?.deref();
    if (latest?.base64 === text) return latest;
    const bytes = Buffer.from(text, 'base64');
    if (bytes.toString('base64') !== text) return undefined;
    const file = new InlineFile(text, bytes);
    InlineFile.latest = new WeakRef(file);
    return file;
  }

  get sha256(): string {
    return (this.knownDigest ??= hash('sha256', this.bytes));
  }
}

/** Keeps large inline files out of `JSON.stringify`, which would search them for characters to escape. */
export class FilesAside {
  private readonly mark = randomUUID();
  private readonly files: string[] = [];

  readonly replacer = (key: string, value: unknown): unknown => {
    if (key !== 'raw' || !InlineFile.of(value)) return value;
    this.files.push(value as string);
    return this.mark;
  };

  readonly reviver = (_key: string, value: unknown): unknown => (value === this.mark ? this.files.shift() : value);

  /** What the replacer's JSON would have been, in pieces, of which each file is one. */
  putBack(json: string): string[] {
    return json.split(this.mark).flatMap((piece, index) => (index === 0 ? [piece] : [this.files.shift()!, piece]));
  }
}

/** Gives what `JSON.stringify` does. */
export function toJson(value: unknown): string {
  if (!holdsLargeFile(value)) return JSON.stringify(value);
  const aside = new FilesAside();
  // Unlike `join`, adding strings copies nothing.
  return aside.putBack(JSON.stringify(value, aside.replacer)).reduce((whole, piece) => whole + piece);
}

/** Gives what parsing `json`, the value's own, would. Large inline files are shared with the value, and not copied. */
export function jsonCopy<Value>(value: Value, json: string): Value {
  if (json.length < LARGE_INLINE_LENGTH || !holdsLargeFile(value)) return JSON.parse(json) as Value;
  const aside = new FilesAside();
  return JSON.parse(JSON.stringify(value, aside.replacer), aside.reviver) as Value;
}

/** Looks only where a log entry has parts. A file that it misses is written the slow way. */
function holdsLargeFile(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(holdsLargeFile);
  const { raw, parts, message, artifact, call } = value as Record<string, unknown>;
  if (typeof raw === 'string') return raw.length >= LARGE_INLINE_LENGTH;
  return holdsLargeFile(parts ?? message ?? artifact ?? call);
}
