import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { isCut, withInlineFiles } from '../files/inline-files.js';

export interface StoredEntry {
  seq: number;
  body: string;
}

export interface TaskEntry extends StoredEntry {
  taskId: string;
}

const PAGE_ENTRIES = 1000;
const PAGE_BYTES = 512 * 1024;

/** Reads tasks' logs. The group commit writes them. */
@Injectable()
export class LogRepository {
  constructor(private readonly database: Database) {}

  /** The entries after `after`, up to and including `until`. */
  async range(taskId: string, after: number, until: number): Promise<StoredEntry[]> {
    const entries = await this.database.query<StoredEntry>(
      'SELECT seq, body FROM rookery.task_log WHERE task_id = $1 AND seq > $2 AND seq <= $3 ORDER BY seq',
      [taskId, after, until],
    );
    return this.whole(entries);
  }

  /** The next entries after `after`: at least one if there is any, and few enough to hold for a slow reader. */
  async page(taskId: string, after: number, until = after + PAGE_ENTRIES, bytes = PAGE_BYTES): Promise<StoredEntry[]> {
    const entries = await this.database.query<StoredEntry>(
      `SELECT seq, body FROM (
         SELECT seq, body, sum(octet_length(body)) OVER (ORDER BY seq) - octet_length(body) AS before
         FROM rookery.task_log WHERE task_id = $1 AND seq > $2 AND seq <= least($3, $2 + ${PAGE_ENTRIES})
       ) entries WHERE before < $4 ORDER BY seq`,
      [taskId, after, until, bytes],
    );
    // The query cannot see the size of an entry's files, so a page ends with the first that has any.
    return this.whole(entries.slice(0, entries.findIndex(({ body }) => isCut(body)) + 1 || undefined));
  }

  /** The entries of the given types, for several tasks, each up to its `seq`. */
  async ofTasks(tasks: { id: string; seq: number }[], types: string[]): Promise<TaskEntry[]> {
    const entries = await this.database.query<TaskEntry>(
      `SELECT t.id AS "taskId", l.seq, l.body FROM unnest($1::uuid[], $2::integer[]) t(id, seq), LATERAL (
         SELECT seq, body FROM rookery.task_log
         WHERE task_id = t.id AND seq <= t.seq AND type = ANY ($3) ORDER BY seq
       ) l`,
      [tasks.map(({ id }) => id), tasks.map(({ seq }) => seq), types],
    );
    return this.whole(entries);
  }

  /** The stored bytes of the entries that `ofTasks` would give, without their files. */
  async sizeOfTasks(tasks: { id: string }[], types: string[]): Promise<number> {
    const [row] = await this.database.query<{ size: number }>(
      `SELECT coalesce(sum(octet_length(body)), 0)::float AS size FROM rookery.task_log
       WHERE task_id = ANY ($1) AND type = ANY ($2)`,
      [tasks.map(({ id }) => id), types],
    );
    return row!.size;
  }

  /** Puts back the inline files that were cut out of the entries. */
  async whole<Entry extends StoredEntry>(entries: Entry[]): Promise<Entry[]> {
    const known = new Map<string, string>();
    for (const entry of entries)
      if (isCut(entry.body)) entry.body = await withInlineFiles(this.database, entry.body, known);
    return entries;
  }
}
