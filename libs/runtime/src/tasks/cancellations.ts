import { Injectable } from '@nestjs/common';
import { memoryBudgetOf, RequestMemory } from '#capacity';
import { Settings } from '#config';
import type { StoredTask } from '#persistence';
import { A2aError } from '#protocol';
import { withEffects } from '../log/effects-summary.js';
import { LogReader } from '../log/log-reader.js';
import { RuntimeEvents } from '../log/runtime-events.js';
import { statusEntry } from '../log/status.js';
import { draft, TaskLog } from '../log/task-log.js';
import type { TaskRecord } from '../log/task-record.js';
import type { RequestContext } from '../queries/request-context.js';
import { TaskQueries } from '../queries/task-queries.js';
import { Leases } from '../scheduling/leases.js';
import { Queues } from '../scheduling/queues.js';

/** Who is charged for a cancel that no request brought, such as a schedule's. */
const PLATFORM = { tenant: 'rookery:cancels', subject: '' };

/** Cancels a task of any size. */
@Injectable()
export class Cancellations {
  constructor(
    private readonly queries: TaskQueries,
    private readonly taskLog: TaskLog,
    private readonly logReader: LogReader,
    private readonly queues: Queues,
    private readonly leases: Leases,
    private readonly events: RuntimeEvents,
    private readonly settings: Settings,
  ) {}

  /** Gives the canceled task. One that is too large for the memory budget comes without its artifacts. */
  async cancel(context: RequestContext, id: string): Promise<TaskRecord> {
    const memory = context.memory ?? new RequestMemory(memoryBudgetOf(this.settings), PLATFORM);
    try {
      return await this.cancelWithin(memory, context, await this.queries.locate(context, id));
    } finally {
      if (!context.memory) memory.release();
    }
  }

  private async cancelWithin(memory: RequestMemory, context: RequestContext, task: StoredTask): Promise<TaskRecord> {
    if (this.leases.executionOf(task.id)) memory.freeing();
    // Read first, so that a refusal means that nothing was done.
    const whole = await unlessTooLarge(memory, this.logReader.load(task, task.seq, memory.loading));
    const record = whole ?? (await this.loadPart(task, memory));
    const [canceled] =
      (await this.taskLog.append(task, {
        drafts: [draft(withEffects(record, statusEntry(task, 'canceled')))],
        actors: context.caller.actors,
        audit: [{ action: 'task.canceled', detail: JSON.stringify({ binding: context.binding }) }],
      })) ?? [];
    if (!canceled) {
      const { state } = await this.queries.locate(context, task.id);
      throw new A2aError('TaskNotCancelable', `The task is already ${state}`);
    }
    const execution = this.leases.executionOf(task.id);
    execution?.end('lost');
    // A waiting task has no execution to cancel its children and undo its steps, so some replica must claim it.
    if (!execution) this.queues.announce(task.agent);
    if (whole) await this.logReader.advance(record, task, canceled.seq - 1);
    record.apply(canceled);
    this.events.emit('canceled', record);
    return record;
  }

  /** If its steps are too large as well, the task is only its first message, and its effects go unlisted. */
  private async loadPart(task: StoredTask, memory: RequestMemory): Promise<TaskRecord> {
    const record = await unlessTooLarge(memory, this.logReader.loadWithoutArtifacts(task, memory.loading));
    return record ?? this.logReader.load(task, 1);
  }
}

function unlessTooLarge(memory: RequestMemory, loading: Promise<TaskRecord>): Promise<TaskRecord | undefined> {
  return loading.catch((error: unknown) => {
    if (!(error instanceof A2aError && error.kind === 'TooLarge')) throw error;
    memory.unloaded();
    return undefined;
  });
}
