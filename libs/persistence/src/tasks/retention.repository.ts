import { Injectable } from '@nestjs/common';
import { ENDED, STORED_TASK, type StoredTask } from '../commit/task-row.js';
import { Database } from '../database/database.js';

/** A task at the top of a tree may still reattach to its children, or be retried with them. */
const IN_USE = `(top.state NOT IN ${ENDED} OR top.updated_at >= $2)`;

@Injectable()
export class RetentionRepository {
  constructor(private readonly database: Database) {}

  /** Tasks that wait for an answer and nothing else. Other waits have time-outs of their own. */
  waitingSince(agents: string[], cutoff: Date, limit: number): Promise<StoredTask[]> {
    return this.database.query(
      `SELECT ${STORED_TASK} FROM rookery.tasks t
       WHERE state IN ('input-required', 'auth-required') AND updated_at < $2 AND agent = ANY ($1)
         AND wake_at IS NULL AND lease_until IS NULL LIMIT $3`,
      [agents, cutoff, limit],
    );
  }

  /**
   * Deletes tasks that ended before the cutoff, with their logs and webhooks, and returns how many. Those with a child
   * to cancel, a step to undo, a webhook to deliver or a tree in use stay, and so do all audit rows. `lastId` is the cutoff as a task id, which lets
   * the primary key find the old tasks.
   */
  async deleteFinished(agents: string[], cutoff: Date, lastId: string, limit: number): Promise<number> {
    const deleted = await this.database.query(
      `WITH old AS (
         SELECT ARRAY(
           SELECT id FROM rookery.tasks t
           WHERE id <= $3 AND updated_at < $2 AND agent = ANY ($1) AND lease_until IS NULL
             AND state IN ${ENDED} AND undo IS DISTINCT FROM 'failed'
             AND NOT EXISTS (SELECT FROM rookery.tasks top WHERE top.id = t.root_id AND ${IN_USE} OFFSET 0)
             AND NOT EXISTS (
               SELECT FROM rookery.tasks top WHERE top.root_id = t.root_id AND top.actor = '' AND ${IN_USE} OFFSET 0)
             AND NOT EXISTS (SELECT FROM rookery.push_configs WHERE task_id = t.id AND cursor < head)
           ORDER BY id LIMIT $4 FOR UPDATE SKIP LOCKED
         ) AS ids
       ),
       events AS (DELETE FROM rookery.task_events USING old WHERE task_id = ANY (ids)),
       artifacts AS (DELETE FROM rookery.artifacts USING old WHERE task_id = ANY (ids))
       DELETE FROM rookery.tasks USING old WHERE id = ANY (ids) RETURNING id`,
      [agents, cutoff, lastId, limit],
    );
    return deleted.length;
  }
}
