import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '#auth';
import {
  Database,
  type StoredTask,
  type TaskCursor,
  type TaskFilter,
  TaskRepository,
  type TaskRow,
} from '#persistence';
import {
  A2aError,
  invalidParams,
  isTerminal,
  type ListTasksRequest,
  type ListTasksResponse,
  stateOf,
  type Task,
  taskNotFound,
} from '#protocol';
import { visibilityOf } from '../log/ownership.js';
import { retryIn } from '../log/retry-request.js';
import { TaskLog } from '../log/task-log.js';
import type { TaskRecord } from '../log/task-record.js';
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
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly taskLog: TaskLog,
  ) {}

  async find(
    { agent, caller }: Pick<RequestContext, 'agent' | 'caller'>,
    id: string,
    include?: { hidden: boolean },
  ): Promise<StoredTask | undefined> {
    const [task] = isTaskId(id) ? await this.tasks.findVisible([id], visibilityOf(agent, caller), include) : [];
    return task;
  }

  async locate(context: RequestContext, id: string): Promise<StoredTask> {
    const task = await this.database.readFor(context.caller, () => this.find(context, id));
    if (!task) throw taskNotFound();
    return task;
  }

  async list({ agent, caller, memory }: RequestContext, request: ListTasksRequest): Promise<ListTasksResponse> {
    const pageSize = request.pageSize ?? DEFAULT_PAGE_SIZE;
    const visibility = visibilityOf(agent, caller);
    const filter = {
      contextId: request.contextId,
      state: request.status && stateOf(request.status),
      updatedSince: request.statusTimestampAfter ? new Date(request.statusTimestampAfter) : undefined,
    };
    const after = request.pageToken ? decodeCursor(request.pageToken) : undefined;
    const [found, totalSize] = await Promise.all([
      this.database.readFor(caller, () => this.tasks.list(visibility, filter, pageSize + 1, after)),
      this.database.readFor(caller, () => this.tasks.count(visibility, filter, MOST_COUNTED)),
    ]);
    const page = withinBudget(found.slice(0, pageSize));
    const artifacts = request.includeArtifacts ?? false;
    const tasks = await this.taskLog.loadTasks(
      page,
      { artifacts, historyLength: request.historyLength },
      memory?.loading,
    );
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
    return found.length === 0 ? [] : this.taskLog.loadTasks(withinBudget(found).reverse(), { artifacts: true });
  }

  /** The task that a retry takes over from. A retry that ended before it had inherited anything is passed over. */
  async inheritedBy(retry: TaskRecord, caller: Caller): Promise<TaskRecord> {
    const task = await this.find({ agent: retry.row.agent, caller }, retryIn(retry.opening.message)!.of, {
      hidden: true,
    });
    if (!task || !isTerminal(task.state)) throw retriedTaskNotFound();
    return this.withProgress(await this.taskLog.load(task), caller);
  }

  /** The record itself, unless it is such a retry. */
  async withProgress(record: TaskRecord, caller: Caller): Promise<TaskRecord> {
    return record.inherited || !retryIn(record.opening.message) ? record : this.inheritedBy(record, caller);
  }

  async referenced(task: TaskRow, caller: Caller, ids: string[]): Promise<Task[]> {
    const found = await this.tasks.findVisible(ids.filter(isTaskId), visibilityOf(task.agent, caller));
    found.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    return this.taskLog.loadTasks(withinBudget(found), { artifacts: true });
  }
}

export function retriedTaskNotFound(): A2aError {
  return new A2aError(
    'TaskNotFound',
    'The task to retry was not found, so what it did is not known. A forced retry starts afresh',
  );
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
