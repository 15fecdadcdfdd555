import { createHash, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { memoryBudgetOf, overdrawWhenPossible } from '#capacity';
import { Settings } from '#config';
import { type FileContent, type FileOwner, FileRepository, type FileRow } from '#persistence';
import { inChunks } from './chunks.js';
import { FileSweep } from './file-sweep.js';
import { FileRefusal } from './refusal.js';
import { Stores } from './stores/stores.js';

export interface NewFile {
  owner: FileOwner;
  filename?: string;
  mediaType?: string;
  /** The size that the sender announced, by which too large a file is refused before it is read. */
  declaredSize?: number;
  /** The file's URL, up to `/files`. */
  baseUrl: string;
  /** The task that makes the file. Each try that gives the same id ends with the same file. */
  task?: { id: string; signal: AbortSignal; fileIdOf(sha256: string): string };
  /** Runs each write to the database, and may repeat it. */
  attempt?: <Value>(write: () => Promise<Value>) => Promise<Value>;
}

/** A writer that has been silent for this many leases is taken for dead. */
const SILENT_LEASES = 6;
const CHARGE_EVERY_BYTES = 4 * 1024 * 1024;
/** A chunk is held in its buffer, and once more on its way to the store. */
const CHUNK_COPIES = 2;
const FILENAME = /^[^\p{Cc}\p{Surrogate}]{1,255}$/u;
const MEDIA_TYPE = /^(?=.{3,255}$)[\w!#$&^.+-]+\/[\w!#$&^.+-]+( *;[\x20-\x7e]*)?$/;

/** Streams a file into the store, within the limits. A write that does not finish leaves nothing behind. */
@Injectable()
export class FileWriter {
  constructor(
    private readonly files: FileRepository,
    private readonly stores: Stores,
    private readonly sweep: FileSweep,
    private readonly settings: Settings,
  ) {}

  /** Without memory for a chunk, an upload is refused, and a task waits. */
  async write(source: AsyncIterable<unknown>, file: NewFile): Promise<FileRow> {
    const { owner, task, declaredSize = 0 } = file;
    checkNames(file);
    this.checkSize(declaredSize);
    const cost = CHUNK_COPIES * (await this.stores.named(this.stores.current)).chunkBytes;
    const memory = memoryBudgetOf(this.settings).open(owner);
    try {
      if (task) await overdrawWhenPossible(memory, cost, 'file', () => !task.signal.aborted);
      else if (!memory.tryGrow(cost))
        throw new FileRefusal('files_unavailable', 'This replica has no memory to spare; try again shortly');
      task?.signal.throwIfAborted();
      return await this.store(source, file);
    } finally {
      memory.release();
    }
  }

  private async store(source: AsyncIterable<unknown>, file: NewFile): Promise<FileRow> {
    const { owner, task, filename = null, mediaType = null, declaredSize = 0, attempt = (write) => write() } = file;
    await attempt(() => this.checkRoom(owner.tenant, declaredSize));

    const place = { content: randomUUID(), store: this.stores.current };
    await attempt(() => this.files.begin(place, owner, this.leaseMs));
    let stored: FileRow | undefined;
    try {
      const sha256 = await this.copy(source, place, owner, attempt);
      const id = task?.fileIdOf(sha256) ?? randomUUID();
      const finished = { ...place, id, url: `${file.baseUrl}/files/${id}`, sha256, filename, mediaType };
      stored = await attempt(async () => {
        await this.files.finish(finished, task ? this.leaseMs : this.settings.RETAIN_UNUSED_FILES, task?.id);
        // An earlier try may have stored the same file.
        if (task) await this.files.use({ ...owner, id: task.id }, id);
        return this.files.find(id, owner);
      });
      if (!stored) throw interrupted();
      return stored;
    } finally {
      if (stored?.content !== place.content) await this.sweep.discard(place);
    }
  }

  private get leaseMs(): number {
    return SILENT_LEASES * this.settings.LEASE;
  }

  /** Gives the digest of what it copied. */
  private async copy(
    source: AsyncIterable<unknown>,
    { content, store: name }: FileContent,
    owner: FileOwner,
    attempt: NonNullable<NewFile['attempt']>,
  ): Promise<string> {
    const store = await this.stores.named(name);
    const digest = createHash('sha256');
    let [size, n] = [0, 0];
    const extend = () => this.files.extend(content, size, this.leaseMs);
    // Bytes are charged before the total is read, so writers side by side cannot pass the limit together.
    const charge = async (): Promise<void> => {
      if (!(await extend())) throw interrupted();
      await this.checkRoom(owner.tenant, 0);
    };
    const heartbeat = setInterval(() => void extend().catch(() => {}), this.settings.LEASE).unref();
    try {
      for await (const chunk of inChunks(source, store.chunkBytes)) {
        this.checkSize((size += chunk.length));
        if (size % CHARGE_EVERY_BYTES === 0) await attempt(charge);
        digest.update(chunk);
        await attempt(() => store.write(content, n, chunk, owner));
        n++;
      }
      await attempt(charge);
      return digest.digest('hex');
    } finally {
      clearInterval(heartbeat);
    }
  }

  private checkSize(size: number): void {
    const { MAX_FILE_BYTES } = this.settings;
    if (size > MAX_FILE_BYTES)
      throw new FileRefusal('file_too_large', `The file is larger than ${MAX_FILE_BYTES} bytes (MAX_FILE_BYTES)`);
  }

  private async checkRoom(tenant: string, more: number): Promise<void> {
    const limit = this.settings.MAX_TENANT_FILE_BYTES;
    if ((await this.files.bytesOf(tenant)) + more <= limit) return;
    throw new FileRefusal('storage_full', `The tenant's files would pass ${limit} bytes (MAX_TENANT_FILE_BYTES)`);
  }
}

function checkNames({ filename, mediaType }: NewFile): void {
  if (filename !== undefined && !FILENAME.test(filename))
    throw new FileRefusal('invalid_file', 'A filename has 1 to 255 characters, and no control characters');
  if (mediaType !== undefined && !MEDIA_TYPE.test(mediaType))
    throw new FileRefusal('invalid_file', "The file's media type must be like application/pdf");
}

const interrupted = () => new FileRefusal('file_interrupted', 'The file was removed while it was being written');
