import { Injectable } from '@nestjs/common';
import { fileIdIn, type FileOwner, FileRepository, type FileRow } from '#persistence';
import { Stores } from './stores/stores.js';

/** Finds and streams stored files. A URL is only ever read for its id: nothing is fetched from it. */
@Injectable()
export class FileReader {
  constructor(
    private readonly files: FileRepository,
    private readonly stores: Stores,
  ) {}

  async find(url: string, owner: FileOwner): Promise<FileRow | undefined> {
    const id = fileIdIn(url);
    return id === undefined ? undefined : this.files.find(id, owner);
  }

  /** From `start` up to, and not including, `end`. */
  async *read(file: FileRow, start = 0, end = file.size): AsyncGenerator<Buffer> {
    const store = await this.stores.named(file.store);
    for (let at = start; at < end;) {
      const n = Math.floor(at / store.chunkBytes);
      const base = n * store.chunkBytes;
      const until = Math.min(end, base + store.chunkBytes);
      for await (const bytes of store.read(file.content, n, at - base, until - base, file)) {
        at += bytes.length;
        yield bytes;
      }
      if (at !== until) throw new Error(`Chunk ${n} of the file ${file.id} has the wrong size in its store`);
    }
  }
}
