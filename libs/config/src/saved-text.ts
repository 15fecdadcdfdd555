import { getEncoding } from 'encoding-sniffer/sniffer';

/** The text of a file that a user saved. Windows tools save UTF-16, or UTF-8 with a byte order mark. */
export function savedText(bytes: Uint8Array, options?: { fatal: boolean }): string {
  return new TextDecoder(getEncoding(bytes, { defaultEncoding: 'utf-8', maxBytes: 3 }), options).decode(bytes);
}
