import { Injectable } from '@nestjs/common';
import type { SelectQueryBuilder } from 'typeorm';
import { STORED_TASK, type StoredTask, type Visibility } from '../commit/task-row.js';
import { TaskEntity } from '../commit/task.entity.js';
import { Database } from '../database/database.js';
import { withInlineFiles } from '../files/inline-files.js';

export interface TaskFilter {
  contextId?: string;
  skill?: string;
  /** Only those since the same caller last turned to another agent in the conversation. */
  uninterrupted?: boolean;
  state?: string;
  updatedSince?: Date;
}

export interface TaskCursor {
  updatedAt: Date;
  id: string;
}

@Injectable()
export class TaskRepository {
  constructor(private readonly database: Database) {}

  findVisible(ids: string[], { agent, owner, actor }: Visibility, include = { hidden: false }): Promise<StoredTask[]> {
    return this.database.query(
      // The subquery keeps the planner on the primary key, however many tasks the owner has.
      `SELECT * FROM (SELECT ${STORED_TASK} FROM rookery.tasks t WHERE id = ANY ($1) OFFSET 0) t
       WHERE agent = $2 AND owner = $3 AND actor = coalesce($4, actor) AND ($5 OR NOT hidden)`,
      [ids, agent, owner, actor, include.hidden],
    );
  }

  async find(id: string): Promise<StoredTask | undefined> {
    const [task] = await this.database.query<StoredTask>(`SELECT ${STORED_TASK} FROM rookery.tasks t WHERE id = $1`, [
      id,
    ]);
    return task;
  }

  /** The task that holds a message, and that message's entry. */
  async findByMessage(messageKey: string): Promise<(StoredTask & { body: string }) | undefined> {
    const [task] = await this.database.query<StoredTask & { body: string }>(
      `SELECT ${STORED_TASK}, e.body FROM rookery.task_events e JOIN rookery.tasks t ON t.id = e.task_id
       WHERE e.message_key = $1`,
      [messageKey],
    );
    return task && { ...task, body: await withInlineFiles(this.database, task.body) };
  }

  /** Most recently updated first. */
  list(visibility: Visibility, filter: TaskFilter, limit: number, after?: TaskCursor): Promise<StoredTask[]> {
    const query = this.matching(visibility, filter).orderBy('t.updatedAt', 'DESC').addOrderBy('t.id', 'DESC');
    if (after) query.andWhere('(t.updated_at, t.id) < (:updatedAt, :id)', after);
    return query.limit(limit).getMany();
  }

  /** Stops counting at `most`, since a count reads every row that it counts. */
  async count(visibility: Visibility, filter: TaskFilter, most: number): Promise<number> {
    const [sql, values] = this.matching(visibility, filter).select('1').limit(most).getQueryAndParameters();
    const [row] = await this.database.query<{ count: number }>(`SELECT count(*)::integer FROM (${sql}) t`, values);
    return row?.count ?? 0;
  }

  /** The tasks of a conversation that were created before one of them, newest first. */
  earlier(visibility: Visibility, filter: TaskFilter, id: string, limit: number): Promise<StoredTask[]> {
    const query = this.matching(visibility, filter, { hidden: true }).andWhere('t.id < :id', { id });
    return query.orderBy('t.id', 'DESC').limit(limit).getMany();
  }

  heads(ids: string[]): Promise<Pick<StoredTask, 'id' | 'seq'>[]> {
    return this.database.query('SELECT id, seq FROM rookery.tasks WHERE id = ANY ($1)', [ids]);
  }

  private matching(
    visibility: Visibility,
    filter: TaskFilter,
    include = { hidden: false },
  ): SelectQueryBuilder<TaskEntity> {
    const query = this.database.dataSource
      .createQueryBuilder(TaskEntity, 't')
      .where('t.owner = :owner AND t.agent = :agent')
      .setParameters({ ...visibility, ...filter });
    if (!include.hidden) query.andWhere('NOT t.hidden');
    if (visibility.actor !== undefined) query.andWhere('t.actor = :actor');
    if (filter.contextId !== undefined) query.andWhere('t.contextId = :contextId');
    if (filter.updatedSince) query.andWhere('t.updatedAt >= :updatedSince');
    if (filter.uninterrupted) {
      query.andWhere(`NOT EXISTS (
        SELECT FROM rookery.tasks other WHERE other.context_id = t.context_id AND other.id > t.id
          AND other.owner = t.owner AND other.actor = t.actor AND other.agent <> t.agent)`);
    }
    if (filter.skill) query.andWhere('t.skill = :skill');
    if (filter.state) query.andWhere('t.state = :state');
    // Every working task has a lease or is parked, and saying so lets their indexes serve.
    if (filter.state === 'working') query.andWhere('(t.lease_until IS NOT NULL OR t.wake_at IS NOT NULL)');
    return query;
  }
}
