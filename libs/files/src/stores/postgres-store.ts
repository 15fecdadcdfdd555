import type { Party } from '#capacity';
import { CHUNK_BYTES, type FileChunkRepository } from '#persistence';
import { fileNotFound } from '../refusal.js';
import type { ChunkStore } from './chunk-store.js';

export class PostgresStore implements ChunkStore {
  readonly chunkBytes = CHUNK_BYTES;

  constructor(private readonly chunks: FileChunkRepository) {}

  write(content: string, n: number, bytes: Buffer, owner: Party): Promise<void> {
    return this.chunks.write(content, n, bytes, owner);
  }

  async *read(content: string, n: number, start: number, end: number, owner: Party): AsyncIterable<Buffer> {
    const bytes = await this.chunks.read(content, n, owner);
    if (!bytes) throw fileNotFound();
    yield bytes.subarray(start, end);
  }

  delete(content: string): Promise<void> {
    return this.chunks.delete(content);
  }
}
