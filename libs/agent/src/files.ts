import type { Readable } from 'node:stream';
import type { Part } from '#protocol';
import type { Content } from './content.js';

/** Files of any size, which are streamed and travel as URL parts. They belong to the task's user. */
export interface TaskFiles {
  /**
   * Stores a file. Like a step it is recorded, so a rerun gets the same file and does not read `source`.
   *
   * @example
   * return task.files.put(createReadStream(path), { filename: 'receipt.pdf', mediaType: 'application/pdf' });
   */
  put(source: FileSource, about?: FileOptions): Promise<StoredFile>;

  /**
   * The bytes of a file part, whether inline or stored. Any other URL is refused, and never fetched.
   *
   * @example
   * for await (const bytes of task.files.open(task.content.files[0]!)) digest.update(bytes);
   */
  open(part: Part): Readable;
}

export type FileSource = Uint8Array | string | AsyncIterable<Uint8Array | string>;

export interface FileOptions {
  filename?: string;
  mediaType?: string;
  /** By default a rerun knows a file by its name, and files of one name by their order. Give a key if either can vary. */
  key?: string;
}

/** A URL part, which can be returned, emitted or sent in a call. */
export interface StoredFile extends Content {
  readonly url: string;
  readonly size: number;
  readonly sha256: string;
}
