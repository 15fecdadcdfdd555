import type { Part } from '#protocol';
import { assertJson } from './json.js';

/** The parts of a message or an artifact, with views of them by kind. */
export class Content<Data = unknown> {
  constructor(readonly parts: Part[]) {}

  /** The text parts, one to a line. */
  get text(): string {
    return this.parts.flatMap((part) => part.text ?? []).join('\n');
  }

  /** The first data part. Its type is the reader's claim: validate what comes from a peer. */
  get data(): Data {
    return this.parts.find((part) => part.data !== undefined)?.data as Data;
  }

  get files(): Part[] {
    return this.parts.filter((part) => part.raw !== undefined || part.url !== undefined);
  }
}

/** What a skill gives: a string is a text part, `Content` is itself, and anything else is a data part. */
export type Output = Content | string | number | boolean | object | null;

/**
 * An answer for people and for programs at once.
 *
 * @example
 * return reply('3 words', { words: 3 });
 */
export function reply<Data>(text: string, data: Data): Content<Data> {
  return new Content([{ text }, { data }]);
}

/**
 * A file, by its bytes or by a URL.
 *
 * @example
 * return file(pdf, { filename: 'receipt.pdf', mediaType: 'application/pdf' });
 */
export function file(source: Uint8Array | URL, about: { filename?: string; mediaType: string }): Content {
  const body = source instanceof URL ? { url: source.href } : { raw: Buffer.from(source).toString('base64') };
  return new Content([{ ...body, ...about }]);
}

/** An output as the parts of a message or an artifact. */
export function partsOf(output: Output): Part[] {
  if (output instanceof Content) return output.parts;
  if (typeof output === 'string') return [{ text: output }];
  assertJson(output);
  return [{ data: output }];
}

/** Rejoins a streamed artifact's text, which arrives as a part for each chunk. */
export function joinChunks(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (last?.text === undefined || part.text === undefined || part.metadata || part.mediaType !== last.mediaType) {
      joined.push({ ...part });
    } else {
      last.text += part.text;
    }
  }
  return joined;
}
