import { FileRefusal } from './refusal.js';

/** Regroups a stream into chunks of one size. They share one buffer, so each is valid until the next is asked for. */
export async function* inChunks(source: AsyncIterable<unknown>, chunkBytes: number): AsyncIterable<Buffer> {
  const chunk = Buffer.allocUnsafeSlow(chunkBytes);
  let filled = 0;
  for await (const piece of source) {
    const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
    if (!(bytes instanceof Uint8Array))
      throw new FileRefusal('invalid_file', "A file's stream must give bytes or strings");
    for (let from = 0; from < bytes.length;) {
      const taken = bytes.subarray(from, from + chunkBytes - filled);
      chunk.set(taken, filled);
      from += taken.length;
      filled = (filled + taken.length) % chunkBytes;
      if (filled === 0) yield chunk;
    }
  }
  if (filled > 0) yield chunk.subarray(0, filled);
}
