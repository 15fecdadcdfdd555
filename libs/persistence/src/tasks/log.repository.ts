import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';

export interface StoredEntry {
  seq: number;
  body: string;
}

const PAGE_ENTRIES = 1000;
const PAGE_BYTES = 512 * 1024;

/** Reads tasks' logs. The group commit writes them. */
@Injectable()
export class LogRepository {
  constructor(private readonly database: Database) {}

  /** The entries after `after`, up to and including `until`. */
  range(taskId: string, after: number, until: number): Promise<StoredEntry[]> {
    return this.database.query(
      'SELECT seq, body FROM rookery.task_log WHERE task_id = $1 AND seq > $2 AND seq <= $3 ORDER BY seq',
      [taskId, after, until],
    );
  }

  /** The next entries after `after`: at least one if there is any, and few enough to hold for a slow reader. */
  page(taskId: string, after: number): Promise<StoredEntry[]> {
    return this.database.query(
      `SELECT seq, body FROM (
         SELECT seq, body, sum(octet_length(body)) OVER (ORDER BY seq) - octet_length(body) AS before
         FROM rookery.task_log WHERE task_id = $1 AND seq > $2 AND seq <= $2 + ${PAGE_ENTRIES}
       ) entries WHERE before < ${PAGE_BYTES} ORDER BY seq`,
      [taskId, after],
    );
  }

  /** The entries of the given types, for several tasks, each up to its `seq`. */
  ofTasks(tasks: { id: string; seq: number }[], types: string[]): Promise<(StoredEntry & { taskId: string })[]> {
    return this.database.query(
      `SELECT t.id AS "taskId", l.seq, l.body FROM unnest($1::uuid[], $2::integer[]) t(id, seq), LATERAL (
         SELECT seq, body FROM rookery.task_log
         WHERE task_id = t.id AND seq <= t.seq AND type = ANY ($3) ORDER BY seq
       ) l`,
      [tasks.map(({ id }) => id), tasks.map(({ seq }) => seq), types],
    );
  }
}
