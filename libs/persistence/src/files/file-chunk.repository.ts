import { Injectable } from '@nestjs/common';
import { FairQueue, type Party, turnForLargeWork } from '#capacity';
import { Database } from '../database/database.js';

/** Stored files depend on it: a byte's chunk is found by division. */
export const CHUNK_BYTES = 512 * 1024;
const CONNECTIONS = 2;
const DELETE_BATCH = 256;
const SWEEP = { tenant: 'rookery:files', subject: '' };

/** The bytes of files that PostgreSQL holds. Owners take turns on a few connections, and leave the rest to other reads. */
@Injectable()
export class FileChunkRepository {
  private readonly turns = new FairQueue(CONNECTIONS);

  constructor(private readonly database: Database) {}

  async write(content: string, n: number, bytes: Buffer, owner: Party): Promise<void> {
    const sql = `INSERT INTO rookery.file_chunks SELECT content, $2, $3 FROM rookery.files
      WHERE content = $1 AND state = 'writing' FOR KEY SHARE ON CONFLICT DO NOTHING`;
    await this.query(owner, sql, [content, n, bytes]);
  }

  async read(content: string, n: number, owner: Party): Promise<Buffer | undefined> {
    const sql = 'SELECT bytes FROM rookery.file_chunks WHERE content = $1 AND n = $2';
    return (await this.query<{ bytes: Buffer }>(owner, sql, [content, n]))[0]?.bytes;
  }

  /** In batches, since one statement for a large file would outlast a query's time. */
  async delete(content: string): Promise<void> {
    const sql = `DELETE FROM rookery.file_chunks WHERE content = $1
      AND n IN (SELECT n FROM rookery.file_chunks WHERE content = $1 ORDER BY n LIMIT ${DELETE_BATCH}) RETURNING n`;
    while ((await this.query(SWEEP, sql, [content])).length === DELETE_BATCH);
  }

  private query<Row>(party: Party, sql: string, values: unknown[]): Promise<Row[]> {
    return this.turns.run(party, async () => {
      await turnForLargeWork();
      return this.database.query<Row>(sql, values);
    });
  }
}
