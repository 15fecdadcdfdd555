import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import {
  Content,
  type FileOptions,
  type FileSource,
  type StoredFile,
  type TaskContext,
  TaskFailure,
  type TaskFiles,
} from '#agent';
import { FileReader, FileRefusal, FileWriter } from '#files';
import { isUnavailable, throughOutage } from '#persistence';
import type { Part } from '#protocol';
import type { Execution } from '../execution/execution.js';
import { FileAddresses } from '../execution/file-addresses.js';
import type { Replay } from '../execution/replay.js';
import { keyOf } from '../log/keys.js';

type Stored = Pick<StoredFile, 'url' | 'size' | 'sha256'>;

@Injectable()
export class FileServices {
  constructor(
    readonly writer: FileWriter,
    readonly reader: FileReader,
    readonly addresses: FileAddresses,
  ) {}
}

/** The `task.files` of one execution. */
export class SkillFiles implements TaskFiles {
  private readonly repeats = new Map<string, number>();

  constructor(
    private readonly task: Pick<TaskContext, 'step'>,
    private readonly execution: Execution,
    private readonly replay: Replay,
    private readonly services: FileServices,
  ) {}

  put(source: FileSource, about: FileOptions = {}): Promise<StoredFile> {
    // A stream that fails before it is read, or that a rerun never reads, must not end the process.
    if (source instanceof Readable) source.on('error', () => {});
    const store = () => this.store(source, about).catch(asTaskFailure);
    // A step or stream records the file with its own outcome, and may be tried again with other files in another order.
    const storing =
      this.replay.within === undefined || about.key !== undefined
        ? this.task.step(`file:${this.keyFor(about)}`, store, { effects: 'none' })
        : store();
    const file = storing
      .then((stored) => {
        const { filename, mediaType } = about;
        return Object.assign(new Content([{ url: stored.url, filename, mediaType }]), stored);
      })
      .finally(() => release(source));
    file.catch(() => {});
    return file;
  }

  open(part: Part): Readable {
    if (part?.raw !== undefined) return Readable.from(Buffer.from(part.raw, 'base64'), { objectMode: false });
    if (part?.url === undefined)
      throw new TaskFailure('A file was expected: a part with `raw` or `url`', { code: 'invalid_file' });
    const stream = Readable.from(this.read(part.url), { objectMode: false });
    // `pipe` passes no error on, and one that nobody hears would end the process.
    return stream.on('error', (error) => {
      if (stream.listenerCount('error') === 1 && error.name !== 'AbortError') this.execution.fail(error);
    });
  }

  private keyFor({ key, filename = '' }: FileOptions): string {
    if (key !== undefined) return key;
    const repeat = (this.repeats.get(filename) ?? 0) + 1;
    this.repeats.set(filename, repeat);
    // Keys are shown to operators, and a file's name is its user's content.
    return `${keyOf(filename).slice(0, 13)}#${repeat}`;
  }

  private async store(source: FileSource, { filename, mediaType }: FileOptions): Promise<Stored> {
    const { execution, services } = this;
    const { row, keyScope } = execution.record;
    const { url, size, sha256 } = await services.writer.write(this.whileRunning(source), {
      owner: row,
      filename,
      mediaType,
      baseUrl: services.addresses.filesBaseOf(row.agent),
      // An execution that died before it recorded the file has stored it under this same id.
      task: {
        id: row.id,
        signal: execution.signal,
        fileIdOf: (digest) => keyOf(row.owner, keyScope, digest, filename, mediaType),
      },
      attempt: (write) => throughOutage(execution, write),
    });
    return { url, size, sha256 };
  }

  private async *whileRunning(source: FileSource): AsyncIterable<unknown> {
    const { signal } = this.execution;
    signal.throwIfAborted();
    yield* Readable.from(source instanceof Uint8Array ? [source] : source, { signal, highWaterMark: 1 });
  }

  /** An outage of the database delays the stream, which then goes on from where it was. */
  private async *read(url: string): AsyncIterable<Buffer> {
    const { execution } = this;
    const { reader } = this.services;
    const find = () => execution.throughOutage(() => reader.find(url, execution.caller));
    for (let at = 0; ;) {
      const file = await find();
      if (!file) {
        const reason = "The URL is not that of one of the caller's stored files. Upload the file, or send it inline";
        throw new TaskFailure(reason, { code: 'file_not_found' });
      }
      try {
        for await (const bytes of reader.read(file, at)) {
          at += bytes.length;
          yield bytes;
        }
        return;
      } catch (error) {
        if (!isUnavailable(error)) asTaskFailure(error);
      }
    }
  }
}

function asTaskFailure(error: unknown): never {
  throw error instanceof FileRefusal ? new TaskFailure(error.message, { code: error.code }) : error;
}

/** Frees the descriptor or socket behind a stream that was not read to its end. */
function release(source: FileSource): void {
  if (source instanceof Readable) source.destroy();
  else if (source instanceof ReadableStream) source.cancel().catch(() => {});
}
