import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Settings } from '#config';
import { FileChunkRepository } from '#persistence';
import { FileRefusal } from '../refusal.js';
import type { ChunkStore } from './chunk-store.js';
import { PostgresStore } from './postgres-store.js';
import type { S3Store } from './s3-store.js';

const POSTGRES = '';

/** The stores that this app can reach, by name. A file stays in the one that it was written to. */
@Injectable()
export class Stores implements OnApplicationShutdown {
  /** Where new files go. */
  readonly current: string;
  readonly reachable: string[];

  private readonly postgres: PostgresStore;
  private s3?: Promise<S3Store>;

  constructor(
    chunks: FileChunkRepository,
    private readonly settings: Settings,
  ) {
    this.postgres = new PostgresStore(chunks);
    this.current = settings.FILES_URL ?? POSTGRES;
    this.reachable = [POSTGRES, this.current];
  }

  async named(name: string): Promise<ChunkStore> {
    if (name === POSTGRES) return this.postgres;
    if (name !== this.current)
      throw new FileRefusal('files_unavailable', "The file is in a store other than this app's FILES_URL");
    return (this.s3 ??= import('./s3-store.js').then(({ S3Store }) => new S3Store(name, this.settings)));
  }

  async onApplicationShutdown(): Promise<void> {
    (await this.s3)?.close();
  }
}
