import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import type { FileOwner } from './file-uses.js';
import type { FileContent } from './file.repository.js';

/** A use keeps its file for this long while its task has not been committed. */
const COMMIT_GRACE = `interval '10 minutes'`;
/** If whoever is deleting a file's bytes has not finished by then, another sweep takes over. */
const DELETING = `state = 'deleting', check_at = now() + interval '1 minute'`;

/** Deletes files in two stages: a row is marked, which hides the file, and is removed once its bytes are gone. */
@Injectable()
export class FileSweepRepository {
  constructor(private readonly database: Database) {}

  /** The database's time, if some writer is overdue. The lock fails wherever that writer's heartbeat would. */
  async overdueAt(): Promise<Date | undefined> {
    const overdue = `SELECT now() FROM rookery.files WHERE check_at <= now() AND state = 'writing' LIMIT 1`;
    return (await this.database.query<{ now: Date }>(`${overdue} FOR KEY SHARE SKIP LOCKED`))[0]?.now;
  }

  /**
   * Looks at the files that are due in these stores, and marks those that no task uses. One that is being written
   * counts only if it was due by `abandonedBy`.
   */
  async markUnused(
    stores: string[],
    limit: number,
    abandonedBy?: Date,
  ): Promise<{ checked: number; unused: FileContent[] }> {
    const due = `SELECT content FROM rookery.files
      WHERE check_at <= now() AND store = ANY ($1) AND (state <> 'writing' OR check_at <= $3) LIMIT $2`;
    if ((await this.database.query(due, [stores, 1, abandonedBy])).length === 0) return { checked: 0, unused: [] };

    return this.database.dataSource.transaction(async (transaction) => {
      // The rows are locked by a statement of its own, so that the next sees every use that was noted before the lock.
      const locked = await transaction.query<{ content: string }[]>(`${due} FOR UPDATE SKIP LOCKED`, [
        stores,
        limit,
        abandonedBy,
      ]);
      const unused = await transaction.query<FileContent[]>(
        `WITH used AS (
           SELECT content, bool_or(t.id IS NOT NULL) AS by_task, max(noted_at) + ${COMMIT_GRACE} AS until
           FROM rookery.file_uses u JOIN rookery.files f USING (content) LEFT JOIN rookery.tasks t ON t.id = u.task_id
           WHERE content = ANY ($1) AND f.state = 'stored' GROUP BY content
         ),
         kept AS (
           UPDATE rookery.files f SET check_at = CASE WHEN NOT by_task THEN until END
           FROM used WHERE used.content = f.content AND (by_task OR until > now()) RETURNING f.content
         ),
         marked AS (
           UPDATE rookery.files SET ${DELETING}
           WHERE content = ANY ($1) AND content NOT IN (SELECT content FROM kept) RETURNING content, store
         )
         SELECT * FROM marked`,
        [locked.map(({ content }) => content)],
      );
      return { checked: locked.length, unused };
    });
  }

  markOwnedBy({ tenant, issuer, subject }: FileOwner): Promise<FileContent[]> {
    return this.database.query(
      `UPDATE rookery.files SET ${DELETING} WHERE tenant = $1 AND issuer = $2 AND subject = $3 RETURNING content, store`,
      [tenant, issuer, subject],
    );
  }

  /** False if the write went through after all, though its writer did not hear so. */
  async markUnfinished(content: string): Promise<boolean> {
    const stored = await this.database.query(
      `WITH marked AS (UPDATE rookery.files SET ${DELETING} WHERE content = $1 AND state = 'writing')
       SELECT FROM rookery.files WHERE content = $1 AND state = 'stored' FOR SHARE`,
      [content],
    );
    return stored.length === 0;
  }

  async remove(content: string): Promise<void> {
    await this.database.query('DELETE FROM rookery.files WHERE content = $1', [content]);
  }
}
