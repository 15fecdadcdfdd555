import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '#auth';
import { type StoredTask, type TaskCursor, type TaskFilter, TaskRepository, type TaskRow } from '#persistence';
import { Journal } from '../journal/journal.js';
import { invalidParams, taskNotFound } from '../protocol/errors.js';
import type { ListTasksRequest, ListTasksResponse, Task } from '../protocol/model.js';
import { stateOf } from '../protocol/states.js';
import { visibilityOf } from './ownership.js';
import type { RequestContext } from './request-context.js';

const DEFAULT_PAGE_SIZE = 50;
/** `totalSize` is exact up to here. */
const MOST_COUNTED = 10_000;
/** A page, or a conversation, ends early once its tasks hold this much. */
const PAGE_BYTES = 64 * 1024 * 1024;

const isTaskId = (id: string): boolean => z.regexes.guid.test(id);

/** Every read of stored tasks, limited to those that the caller may see. */
@Injectable()
export class TaskQueries {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly journal: Journal,
  ) {}

  async locate({ agent, caller }: RequestContext, id: string): Promise<StoredTask> {
    const [task] = isTaskId(id) ? await this.tasks.findVisible([id], visibilityOf(agent, caller)) : [];
    if (!task) throw taskNotFound();
    return task;
  }

  async list({ agent, caller }: RequestContext, request: ListTasksRequest): Promise<ListTasksResponse> {
    const pageSize = request.pageSize ?? DEFAULT_PAGE_SIZE;
    const visibility = visibilityOf(agent, caller);
    const filter = {
      contextId: request.contextId,
      state: request.status && stateOf(request.status),
      updatedSince: request.statusTimestampAfter ? new Date(request.statusTimestampAfter) : undefined,
    };
    const after = request.pageToken ? decodeCursor(request.pageToken) : undefined;
    const [found, totalSize] = await Promise.all([
      this.tasks.list(visibility, filter, pageSize + 1, after),
      this.tasks.count(visibility, filter, MOST_COUNTED),
    ]);
    const page = withinBudget(found.slice(0, pageSize));
    const artifacts = request.includeArtifacts ?? false;
    const tasks = await this.journal.loadTasks(page, { artifacts, historyLength: request.historyLength });
    if (artifacts) for (const task of tasks) task.artifacts ??= [];
    return { tasks, nextPageToken: found.length > page.length ? encodeCursor(page.at(-1)!) : '', pageSize, totalSize };
  }

  async earlier(task: TaskRow, caller: Caller, limit: number, filter?: TaskFilter): Promise<Task[]> {
    const found = await this.tasks.earlier(
      visibilityOf(task.agent, caller),
      { ...filter, contextId: task.contextId },
      task.id,
      limit,
    );
    return found.length === 0 ? [] : this.journal.loadTasks(withinBudget(found).reverse(), { artifacts: true });
  }

  async referenced(task: TaskRow, caller: Caller, ids: string[]): Promise<Task[]> {
    const found = await this.tasks.findVisible(ids.filter(isTaskId), visibilityOf(task.agent, caller));
    found.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    return this.journal.loadTasks(withinBudget(found), { artifacts: true });
  }
}

function withinBudget(tasks: StoredTask[]): StoredTask[] {
  let before = 0;
  return tasks.filter(({ size }) => (before += size) - size < PAGE_BYTES);
}

function encodeCursor({ updatedAt, id }: TaskCursor): string {
  return Buffer.from(`${updatedAt.getTime()} ${id}`).toString('base64url');
}

function decodeCursor(token: string): TaskCursor {
  const [time = '', id = ''] = Buffer.from(token, 'base64url').toString().split(' ');
  if (!/^\d{1,14}$/.test(time) || !isTaskId(id)) throw invalidParams('pageToken', 'not a token that this agent gave');
  return { updatedAt: new Date(Number(time)), id };
}
