import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { TaskFailure } from '#agent';
import type { Caller } from '#auth';
import { memoryBudgetOf, overdrawWhenPossible } from '#capacity';
import { Settings } from '#config';
import { Database, type StoredTask, type TaskCursor, type TaskFilter, TaskRepository } from '#persistence';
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
import { executionCost } from '../log/record-memory.js';
import { retryIn } from '../log/retry-request.js';
import { TaskLog } from '../log/task-log.js';
import type { TaskRecord } from '../log/task-record.js';
import type { RequestContext } from './request-context.js';

const DEFAULT_PAGE_SIZE = 50;
/** `totalSize` is exact up to here. */
const MOST_COUNTED = 10_000;
/** A page, or a conversation, ends early once its tasks hold this much. */
const PAGE_BYTES = 64 * 1024 * 1024;

/** A page also ends once they hold this part of the memory budget, so that every binding can send it. */
const PAGE_PART = 1 / 16;

const SMALL_BYTES = 64 * 1024;

const isTaskId = (id: string): boolean => z.regexes.guid.test(id);

/** Every read of stored tasks, limited to those that the caller may see. */
@Injectable()
export class TaskQueries {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly taskLog: TaskLog,
    private readonly settings: Settings,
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
    const page = withinBytes(
      found.slice(0, pageSize),
      Math.min(PAGE_BYTES, memoryBudgetOf(this.settings).capacity * PAGE_PART),
    );
    const artifacts = request.includeArtifacts ?? false;
    const tasks = await this.taskLog.loadTasks(
      page,
      { artifacts, historyLength: request.historyLength },
      memory?.loading,
    );
    if (artifacts) for (const task of tasks) task.artifacts ??= [];
    return { tasks, nextPageToken: found.length > page.length ? encodeCursor(page.at(-1)!) : '', pageSize, totalSize };
  }

  async earlier(reader: TaskRecord, caller: Caller, limit: number, filter?: TaskFilter): Promise<Task[]> {
    const task = reader.row;
    const found = await this.tasks.earlier(
      visibilityOf(task.agent, caller),
      { ...filter, contextId: task.contextId },
      task.id,
      limit,
    );
    return this.loadFor(reader, withinBytes(found).reverse());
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

  async referenced(reader: TaskRecord, caller: Caller, ids: string[]): Promise<Task[]> {
    const found = await this.tasks.findVisible(ids.filter(isTaskId), visibilityOf(reader.row.agent, caller));
    found.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    return this.loadFor(reader, withinBytes(found));
  }

  /** Other tasks, for a running one to read. It waits for the memory, and is charged for it until it ends. */
  private async loadFor({ memory, weight }: TaskRecord, tasks: StoredTask[]): Promise<Task[]> {
    if (!memory || tasks.length === 0) return this.taskLog.loadTasks(tasks, { artifacts: true });
    const lacking = (loaded: number): number => {
      if (loaded <= memory.share.capacity) return Math.max(executionCost(weight) + loaded - memory.amount, 0);
      const reason = 'The tasks that this one reads take more memory than MEMORY_LIMIT allows';
      throw new TaskFailure(reason, { code: 'too_much_data' });
    };
    const size = tasks.reduce((sum, task) => sum + task.size, 0);
    if (size > SMALL_BYTES) await overdrawWhenPossible(memory, lacking(2 * size), 'log', () => !memory.released);
    let loaded = 0;
    return this.taskLog.loadTasks(tasks, { artifacts: true }, (more) => memory.force(lacking((loaded += more))));
  }
}

export function retriedTaskNotFound(): A2aError {
  return new A2aError(
    'TaskNotFound',
    'The task to retry was not found, so what it did is not known. A forced retry starts afresh',
  );
}

function withinBytes(tasks: StoredTask[], most = PAGE_BYTES): StoredTask[] {
  let before = 0;
  return tasks.filter(({ size }) => (before += size) - size < most);
}

function encodeCursor({ updatedAt, id }: TaskCursor): string {
  return Buffer.from(`${updatedAt.getTime()} ${id}`).toString('base64url');
}

function decodeCursor(token: string): TaskCursor {
  const [time = '', id = ''] = Buffer.from(token, 'base64url').toString().split(' ');
  if (!/^\d{1,14}$/.test(time) || !isTaskId(id)) throw invalidParams('pageToken', 'not a token that this agent gave');
  return { updatedAt: new Date(Number(time)), id };
}
