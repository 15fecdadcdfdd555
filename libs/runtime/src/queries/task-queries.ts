import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { TaskFailure } from '#agent';
import type { Caller } from '#auth';
import { memoryBudgetOf, overdrawWhenPossible, TASK_OVERDRAFT } from '#capacity';
import { Settings } from '#config';
import { type StoredTask, type TaskCursor, type TaskFilter, TaskReads, TaskRepository } from '#persistence';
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
import { type Charge, LogReader, shownTypes } from '../log/log-reader.js';
import { visibilityOf } from '../log/ownership.js';
import { executionCost } from '../log/record-memory.js';
import { retryIn } from '../log/retry-request.js';
import type { TaskRecord } from '../log/task-record.js';
import type { RequestContext } from './request-context.js';

const DEFAULT_PAGE_SIZE = 50;
/** A page, or a conversation, ends early once its tasks hold this much. */
const PAGE_BYTES = 64 * 1024 * 1024;

/** A page also ends once they hold this part of the memory budget, so that every binding can send it. */
const PAGE_PART = 1 / 16;

const SMALL_BYTES = 64 * 1024;

/** Logs up to these sizes are read with their tasks' rows, which saves a round trip. */
const TASK_LOG_BYTES = 16 * 1024;
const PAGE_LOG_BYTES = 64 * 1024;

const isTaskId = (id: string): boolean => z.regexes.guid.test(id);

/** Every read of stored tasks, limited to those that the caller may see. */
@Injectable()
export class TaskQueries {
  constructor(
    private readonly reads: TaskReads,
    private readonly tasks: TaskRepository,
    private readonly logReader: LogReader,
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
    return (await this.locateWithLog(context, id, 0)).task;
  }

  async read(context: RequestContext, id: string): Promise<TaskRecord> {
    const charge = prepaid(context.memory?.loading, TASK_LOG_BYTES);
    const { task, entries } = await this.locateWithLog(context, id, TASK_LOG_BYTES);
    return entries ? this.logReader.fold(task, entries, charge) : this.logReader.load(task, task.seq, charge);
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
    const view = { artifacts: request.includeArtifacts ?? false, historyLength: request.historyLength };
    const charge = prepaid(memory?.loading, PAGE_LOG_BYTES);
    const listing = { visibility, filter, after, pageSize, types: shownTypes(view), logBytes: PAGE_LOG_BYTES };
    const { found, total: totalSize, entries } = await this.reads.list(caller, listing);
    const page = withinBytes(
      found.slice(0, pageSize),
      Math.min(PAGE_BYTES, memoryBudgetOf(this.settings).capacity * PAGE_PART),
    );
    const tasks = await this.logReader.loadTasks(page, view, charge, entries);
    if (view.artifacts) for (const task of tasks) task.artifacts ??= [];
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

  /**
   * The task that a retry takes over from. A retry that ended before it had inherited anything is passed over.
   * Without `charge`, a retry that is running is charged for it.
   */
  async inheritedBy(retry: TaskRecord, caller: Caller, charge?: Charge): Promise<TaskRecord> {
    const task = await this.find({ agent: retry.row.agent, caller }, retryIn(retry.opening.message)!.of, {
      hidden: true,
    });
    if (!task || !isTerminal(task.state)) throw retriedTaskNotFound();
    charge ??= await this.roomToRead(retry, [task]);
    return this.withProgress(await this.logReader.load(task, task.seq, charge), caller, charge);
  }

  /** The record itself, unless it is such a retry. */
  async withProgress(record: TaskRecord, caller: Caller, charge?: Charge): Promise<TaskRecord> {
    return record.inherited || !retryIn(record.opening.message) ? record : this.inheritedBy(record, caller, charge);
  }

  async referenced(reader: TaskRecord, caller: Caller, ids: string[]): Promise<Task[]> {
    const found = await this.tasks.findVisible(ids.filter(isTaskId), visibilityOf(reader.row.agent, caller));
    found.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    return this.loadFor(reader, withinBytes(found));
  }

  private async locateWithLog({ agent, caller }: RequestContext, id: string, logBytes: number) {
    const found = isTaskId(id) && (await this.reads.find(caller, id, visibilityOf(agent, caller), logBytes));
    if (!found) throw taskNotFound();
    return found;
  }

  private async loadFor(reader: TaskRecord, tasks: StoredTask[]): Promise<Task[]> {
    return this.logReader.loadTasks(tasks, { artifacts: true }, await this.roomToRead(reader, tasks));
  }

  /** A running task waits for the memory to read other tasks, and is charged for it until it ends. */
  private async roomToRead({ memory, weight }: TaskRecord, tasks: StoredTask[]): Promise<Charge | undefined> {
    if (!memory || tasks.length === 0) return undefined;
    const lacking = (loaded: number): number => {
      if (loaded <= memory.share.capacity) return Math.max(executionCost(weight) + loaded - memory.amount, 0);
      const reason = 'The tasks that this one reads take more memory than MEMORY_LIMIT allows';
      throw new TaskFailure(reason, { code: 'too_much_data' });
    };
    const size = tasks.reduce((sum, task) => sum + task.size, 0);
    if (size > SMALL_BYTES)
      await overdrawWhenPossible(memory, lacking(2 * size), TASK_OVERDRAFT, () => !memory.released);
    let loaded = 0;
    return (more) => memory.force(lacking((loaded += more)));
  }
}

export function retriedTaskNotFound(): A2aError {
  return new A2aError(
    'TaskNotFound',
    'The task to retry was not found, so what it did is not known. A forced retry starts afresh',
  );
}

/** Charges for a log before its size is known. The charge that it gives takes only what goes beyond that. */
function prepaid(charge: Charge | undefined, credit: number): Charge | undefined {
  if (!charge) return undefined;
  charge(credit);
  return (weight) => {
    if (weight > credit) charge(weight - credit);
    credit = Math.max(credit - weight, 0);
  };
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
