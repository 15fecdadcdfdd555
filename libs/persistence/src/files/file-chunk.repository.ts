import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { Database } from '../database/database.js';

/** Stored files depend on it: a byte's chunk is found by division. */
export const CHUNK_BYTES = 512 * 1024;
const CONNECTIONS = 2;
const DELETE_BATCH = 256;

/** The bytes of files that PostgreSQL holds. Transfers share a few connections, and leave the rest to other reads. */
@Injectable()
export class FileChunkRepository {
  private readonly limit = pLimit(CONNECTIONS);

  constructor(private readonly database: Database) {}

  async write(content: string, n: number, bytes: Buffer): Promise<void> {
    const sql = `INSERT INTO rookery.file_chunks SELECT content, $2, $3 FROM rookery.files
      WHERE content = $1 AND state = 'writing' FOR KEY SHARE ON CONFLICT DO NOTHING`;
    await this.query(sql, [content, n, bytes]);
  }

  async read(content: string, n: number): Promise<Buffer | undefined> {
    const sql = 'SELECT bytes FROM rookery.file_chunks WHERE content = $1 AND n = $2';
    return (await this.query<{ bytes: Buffer }>(sql, [content, n]))[0]?.bytes;
  }

  /** In batches, since one statement for a large file would outlast a query's time. */
  async delete(content: string): Promise<void> {
    const sql = `DELETE FROM rookery.file_chunks WHERE content = $1
      AND n IN (SELECT n FROM rookery.file_chunks WHERE content = $1 ORDER BY n LIMIT ${DELETE_BATCH}) RETURNING n`;
    while ((await this.query(sql, [content])).length === DELETE_BATCH);
  }

  private query<Row>(sql: string, values: unknown[]): Promise<Row[]> {
    return this.limit(() => this.database.query<Row>(sql, values));
  }
}
