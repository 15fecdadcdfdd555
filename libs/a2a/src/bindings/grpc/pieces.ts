import { LARGE_CONTENT_LENGTH, LargeContent } from '#protocol';

/** A stretch of an encoded message. Large text stays a string until it is written to its place, which is its only copy. */
export type Piece = Uint8Array | { text: string; length: number };

export function largeText(text: string): Piece[] | undefined {
  return text.length < LARGE_CONTENT_LENGTH ? undefined : [{ text, length: Buffer.byteLength(text) }];
}

export function largeFile(base64: string): Piece[] | undefined {
  return base64.length < LARGE_CONTENT_LENGTH ? undefined : [LargeContent.of(base64).bytes];
}

export function lengthOf(pieces: Piece[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}

export function joined(pieces: Piece[]): Buffer {
  const whole = Buffer.allocUnsafe(lengthOf(pieces));
  let at = 0;
  for (const piece of pieces) {
    if (piece instanceof Uint8Array) whole.set(piece, at);
    else whole.write(piece.text, at);
    at += piece.length;
  }
  return whole;
}
