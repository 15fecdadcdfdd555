import { Injectable } from '@nestjs/common';
import pg from 'pg';
import { Database } from '../database/database.js';
import { type FileOwner, noteUses, type UsingTask } from './file-uses.js';

/** Where a file's bytes are. */
export interface FileContent {
  content: string;
  store: string;
}

export interface FileRow extends FileContent, FileOwner {
  id: string;
  url: string;
  size: number;
  sha256: string;
  filename: string | null;
  mediaType: string | null;
  linkKey: string;
}

const STORED_FILE = `SELECT content, store, tenant, issuer, subject, id, url, size::float8, sha256, filename,
    media_type AS "mediaType", link_key AS "linkKey"
  FROM rookery.files f WHERE id = $1 AND state = 'stored' AND NOT inline`;
const after = (ms: string): string => `now() + ${ms} * interval '1 ms'`;

/** Files' rows. Every write may be repeated, as it is after an outage. */
@Injectable()
export class FileRepository {
  constructor(private readonly database: Database) {}

  /** The sweep removes the file unless `extend` is called within `leaseMs`. */
  async begin({ content, store }: FileContent, { tenant, issuer, subject }: FileOwner, leaseMs: number): Promise<void> {
    await this.database.query(
      `INSERT INTO rookery.files (content, store, state, tenant, issuer, subject, check_at)
       VALUES ($1, $2, 'writing', $3, $4, $5, ${after('$6')}) ON CONFLICT DO NOTHING`,
      [content, store, tenant, issuer, subject, leaseMs],
    );
  }

  /** Charges the bytes so far to the tenant. False if the file was swept or erased meanwhile. */
  async extend(content: string, size: number, leaseMs: number): Promise<boolean> {
    const rows = await this.database.query(
      `UPDATE rookery.files SET size = greatest(size, $2), check_at = ${after('$3')}
       WHERE content = $1 AND state = 'writing' RETURNING 1`,
      [content, size, leaseMs],
    );
    return rows.length > 0;
  }

  /**
   * Does nothing if a stored file has the id already. The file is kept for `keepMs`, and then while a task uses it,
   * as the one that made it does from this commit on.
   */
  async finish(
    { content, id, url, sha256, filename, mediaType }: Omit<FileRow, keyof FileOwner | 'store' | 'size' | 'linkKey'>,
    keepMs: number,
    taskId?: string,
  ): Promise<void> {
    try {
      await this.database.query(
        `WITH stored AS (
           UPDATE rookery.files SET state = 'stored', id = $2, url = $3, sha256 = $4, filename = $5, media_type = $6,
             check_at = ${after('$7')}
           WHERE content = $1 AND state = 'writing' RETURNING content
         )
         INSERT INTO rookery.file_uses (content, task_id) SELECT content, $8::uuid FROM stored WHERE $8::uuid IS NOT NULL`,
        [content, id, url, sha256, filename, mediaType, keepMs, taskId],
      );
    } catch (error) {
      if (!(error instanceof pg.DatabaseError && error.constraint === 'files_by_id')) throw error;
    }
  }

  async use(task: UsingTask, id: string): Promise<void> {
    await noteUses(this.database, task, [id]);
  }

  async bytesOf(tenant: string): Promise<number> {
    const sql = 'SELECT bytes::float8 FROM rookery.file_usage WHERE tenant = $1';
    return (await this.database.query<{ bytes: number }>(sql, [tenant]))[0]?.bytes ?? 0;
  }

  async find(id: string, { tenant, issuer, subject }: FileOwner): Promise<FileRow | undefined> {
    const sql = `${STORED_FILE} AND tenant = $2 AND issuer = $3 AND subject = $4`;
    return (await this.database.query<FileRow>(sql, [id, tenant, issuer, subject]))[0];
  }

  async findByLink(id: string, digest: Buffer): Promise<FileRow | undefined> {
    const sql = `${STORED_FILE} AND EXISTS (
      SELECT FROM rookery.file_links WHERE content = f.content AND digest = $2 AND expires_at > now())`;
    return (await this.database.query<FileRow>(sql, [id, digest]))[0];
  }

  /** Makes a link valid from now, whether or not it was before. */
  async openLink(content: string, digest: Buffer, lifetimeMs: number): Promise<void> {
    await this.database.query(
      `INSERT INTO rookery.file_links SELECT content, $2, ${after('$3')} FROM rookery.files WHERE content = $1
       ON CONFLICT (content, digest) DO UPDATE SET expires_at = excluded.expires_at`,
      [content, digest, lifetimeMs],
    );
  }
}
