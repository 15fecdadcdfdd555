import { Injectable } from '@nestjs/common';
import { STORED_TASK, type StoredTask, type Visibility } from '../commit/task-row.js';
import { Database } from '../database/database.js';

const visible = (task: string) =>
  `${task}.agent = $1 AND ${task}.owner = $2 AND ${task}.actor = coalesce($3, ${task}.actor) AND NOT ${task}.hidden`;

/** The subquery keeps the planner on `tasks_by_context`, however many tasks the owner has. */
const inContext = (context: string, order: string) =>
  `(SELECT * FROM rookery.tasks WHERE context_id = ${context} ORDER BY id ${order} OFFSET 0)`;

/** A conversation is not stored: it is one caller's tasks that share a context. */
@Injectable()
export class ConversationRepository {
  constructor(private readonly database: Database) {}

  /** The last task of each conversation, most recently updated first, with the id of its first. */
  latest(
    { agent, owner, actor }: Visibility,
    limit: number,
    after?: Pick<StoredTask, 'updatedAt' | 'id'>,
  ): Promise<(StoredTask & { firstId: string })[]> {
    const end = (order: string) =>
      `(SELECT id FROM ${inContext('t.context_id', order)} o WHERE ${visible('o')} LIMIT 1)`;
    return this.database.query(
      `SELECT ${STORED_TASK}, ${end('ASC')} AS "firstId"
       FROM (
         SELECT * FROM rookery.tasks WHERE agent = $1 AND owner = $2 AND ($5::timestamptz IS NULL OR (updated_at, id) < ($5, $6))
         ORDER BY updated_at DESC, id DESC OFFSET 0
       ) t
       WHERE t.id = ${end('DESC')} ORDER BY t.updated_at DESC, t.id DESC LIMIT $4`,
      [agent, owner, actor, limit, after?.updatedAt, after?.id],
    );
  }

  /** With `DESC`, the newest that came before the task `before`. */
  tasks(
    { agent, owner, actor }: Visibility,
    contextId: string,
    { order, limit, before }: { order: 'ASC' | 'DESC'; limit: number; before?: string },
  ): Promise<StoredTask[]> {
    return this.database.query(
      `SELECT ${STORED_TASK} FROM ${inContext('$4', order)} t
       WHERE ${visible('t')} AND ($6::uuid IS NULL OR id < $6) ORDER BY id ${order} LIMIT $5`,
      [agent, owner, actor, contextId, limit, before],
    );
  }
}
