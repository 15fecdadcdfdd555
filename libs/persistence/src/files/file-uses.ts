import type { TaskRow } from '../commit/task-row.js';
import type { Database } from '../database/database.js';

export type FileOwner = Pick<TaskRow, 'tenant' | 'issuer' | 'subject'>;

/** A task of the file's owner. */
export type UsingTask = FileOwner & { id: string };

export const FILES_PATH = '/files/';
const FILE_ID = new RegExp(`${FILES_PATH}([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`, 'g');

/** The ids in whatever looks like a stored file's URL. Only the table can say whether it is one. */
export function fileIdsIn(text: string): string[] {
  return Array.from(text.matchAll(FILE_ID), ([, id]) => id!);
}

export function fileIdIn(url: string): string | undefined {
  return URL.canParse(url) ? fileIdsIn(new URL(url).pathname).at(-1) : undefined;
}

/** Keeps the owner's files with these ids for as long as the task, and gives their contents. The lock holds the sweep off. */
export async function noteUses(database: Database, task: UsingTask, ids: string[]): Promise<string[]> {
  const rows = await database.query<{ content: string }>(
    `INSERT INTO rookery.file_uses (content, task_id)
     SELECT content, $1 FROM rookery.files
     WHERE id = ANY ($2) AND state = 'stored' AND tenant = $3 AND issuer = $4 AND subject = $5
     ORDER BY content FOR SHARE
     ON CONFLICT (content, task_id) DO UPDATE SET noted_at = now() RETURNING content`,
    [task.id, ids, task.tenant, task.issuer, task.subject],
  );
  return rows.map(({ content }) => content);
}
