import type { Readable } from 'node:stream';
import { NoSuchKey, paginateListObjectsV2, S3 } from '@aws-sdk/client-s3';
import { Logger } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Settings } from '#config';
import { fileNotFound, FileRefusal } from '../refusal.js';
import type { ChunkStore } from './chunk-store.js';

const PARALLEL_DELETES = 8;

/** Each chunk is an object, `PREFIX/CONTENT/N`. Unlike the parts of a multipart upload, those can always be listed and deleted. */
export class S3Store implements ChunkStore {
  readonly chunkBytes = 4 * 1024 * 1024;

  private readonly logger = new Logger(S3Store.name);
  private readonly client: S3;
  private readonly bucket: string;
  private readonly prefix: string[];

  constructor(url: string, settings: Settings) {
    const [bucket, ...prefix] = url.slice('s3://'.length).split('/').filter(Boolean);
    [this.bucket, this.prefix] = [bucket!, prefix];
    const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = settings;
    const endpoint = settings.AWS_ENDPOINT_URL_S3 ?? settings.AWS_ENDPOINT_URL;
    this.client = new S3({
      endpoint,
      region: settings.AWS_REGION ?? (endpoint && 'us-east-1'),
      // Other stores seldom have a host name for each bucket, or AWS's newer checksums.
      forcePathStyle: endpoint !== undefined,
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      credentials:
        accessKeyId && secretAccessKey
          ? { accessKeyId, secretAccessKey, sessionToken: settings.AWS_SESSION_TOKEN }
          : undefined,
      requestHandler: {
        connectionTimeout: settings.CONNECT_TIMEOUT,
        socketTimeout: settings.STREAM_STALL_TIMEOUT,
        // A slow reader holds a socket, and must not keep other transfers waiting for one.
        httpAgent: { maxSockets: Infinity },
        httpsAgent: { maxSockets: Infinity },
      },
    });
  }

  async write(content: string, n: number, bytes: Buffer): Promise<void> {
    await this.client.putObject({ Bucket: this.bucket, Key: this.keyOf(content, n), Body: bytes }).catch(this.fail);
  }

  async *read(content: string, n: number, start: number, end: number): AsyncIterable<Buffer> {
    const request = { Bucket: this.bucket, Key: this.keyOf(content, n), Range: `bytes=${start}-${end - 1}` };
    try {
      yield* (await this.client.getObject(request)).Body as Readable;
    } catch (error) {
      this.fail(error);
    }
  }

  async delete(content: string): Promise<void> {
    const { client, bucket: Bucket } = this;
    const limit = pLimit(PARALLEL_DELETES);
    try {
      for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket, Prefix: this.keyOf(content) }))
        await Promise.all(Contents.map(({ Key }) => limit(() => client.deleteObject({ Bucket, Key }))));
    } catch (error) {
      this.fail(error);
    }
  }

  close(): void {
    this.client.destroy();
  }

  private keyOf(content: string, n?: number): string {
    return [...this.prefix, content, n ?? ''].join('/');
  }

  private readonly fail = (error: unknown): never => {
    if (error instanceof NoSuchKey) throw fileNotFound();
    this.logger.error(`The store of FILES_URL failed: ${String(error)}`);
    throw new FileRefusal('files_unavailable', 'The file store is unavailable. The reason is in the server log');
  };
}
