import type { Party } from '#capacity';

/** Holds files' bytes, as numbered chunks of one size. Only a file's last chunk is shorter. */
export interface ChunkStore {
  readonly chunkBytes: number;
  /** May be repeated. The caller uses `bytes` again once this has resolved. */
  write(content: string, n: number, bytes: Buffer, owner: Party): Promise<void>;
  /** A chunk's bytes from `start` up to, and not including, `end`. */
  read(content: string, n: number, start: number, end: number, owner: Party): AsyncIterable<Buffer>;
  delete(content: string): Promise<void>;
}
