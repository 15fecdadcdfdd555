import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { weighJson } from '#capacity';
import { Database, LogRepository, type StoredEntry, type StoredTask, type TaskEntry, TaskReads } from '#persistence';
import { isWaiting, type Task, taskNotFound } from '#protocol';
import { withEffects } from './effects-summary.js';
import { type Entry, ENTRY_FORMATS, type StatusEntry } from './entries.js';
import { decode, type LoggedEntry, TaskRecord } from './task-record.js';

/** Is told the weight of what is about to be read or parsed, and throws if there is no memory for it. */
export type Charge = (weight: number) => void;

/** A log that is larger is read in pages of this size, so that its text is never held whole beside its entries. */
const PAGE_BYTES = 4 * 1024 * 1024;
/** Logs that together are no larger are read in one statement with other requests'. */
const SHARED_BYTES = 256 * 1024;

const ALL_BUT_ARTIFACTS = (Object.keys(ENTRY_FORMATS) as Entry['type'][]).filter((type) => type !== 'artifact');

/** Reads a task's log as a record, within the memory budget and in its owner's turn. */
@Injectable()
export class LogReader {
  /** Records of waiting tasks, so that a long exchange does not read its whole log again on every turn. */
  private readonly waiting = new LRUCache<string, TaskRecord>({
    max: 1000,
    maxSize: 16 * 1024 * 1024,
    sizeCalculation: (record) => record.weight,
  });

  constructor(
    private readonly database: Database,
    private readonly logs: LogRepository,
    private readonly reads: TaskReads,
  ) {}

  /** The task as it stood at `until`. */
  async load(task: StoredTask, until = task.seq, charge?: Charge): Promise<TaskRecord> {
    return this.advance(new TaskRecord(task), task, until, charge);
  }

  /** Brings a record that `load` gave up to `until`. */
  advance(record: TaskRecord, task: StoredTask, until: number, charge?: Charge): Promise<TaskRecord> {
    const isSmall = task.size <= SHARED_BYTES && until <= task.seq;
    return this.catchUp(record, task, until, charge, (read) =>
      isSmall
        ? this.reads.smallLogs([{ ...task, seq: until }], { after: record.seq })
        : this.database.reads.run(task, read),
    );
  }

  /** Like `load`, for a log that was read with the task's row. */
  fold(task: StoredTask, entries: StoredEntry[], charge?: Charge): Promise<TaskRecord> {
    return this.catchUp(new TaskRecord(task), task, task.seq, charge, async () => entries.splice(0));
  }

  async loadWithoutArtifacts(task: StoredTask, charge: Charge): Promise<TaskRecord> {
    const [record] = await this.loadOnly([task], ALL_BUT_ARTIFACTS, charge);
    if (!record) throw taskNotFound();
    return record;
  }

  /** Like `load`, for the one caller who will take the task on to its next turn. */
  async resume(task: StoredTask, firstBody?: string | null, charge?: Charge): Promise<TaskRecord> {
    const kept = this.waiting.get(task.id);
    this.waiting.delete(task.id);
    const record = kept && kept.seq <= task.seq ? kept : new TaskRecord(task);
    record.memory = undefined;
    if (firstBody) record.apply(decode({ seq: 1, body: firstBody }));
    // A claimed task's lease is running, so it does not wait behind its owner's reads.
    return this.catchUp(record, task, task.seq, charge, (read) => read());
  }

  /** The status with which a task is canceled from outside, saying what the task had done. */
  async withEffects(task: StoredTask, status: StatusEntry): Promise<StatusEntry> {
    const [record] = await this.loadOnly([task], ['turn', 'step-started', 'step', 'step-failed', 'call', 'inherited']);
    return record ? withEffects(record, status) : status;
  }

  keep(record: TaskRecord): void {
    if (isWaiting(record.state) || record.parked) this.waiting.set(record.row.id, record);
  }

  /** Several tasks as callers see them, in one query, or in none if their entries have been `read` already. */
  async loadTasks(
    tasks: StoredTask[],
    view: { artifacts: boolean; historyLength?: number },
    charge?: Charge,
    read?: TaskEntry[],
  ): Promise<Task[]> {
    const records = await this.loadOnly(tasks, shownTypes(view), charge, read);
    return records.map((record) => record.toTask(view.historyLength));
  }

  /** The folds of some types of entry only. Tasks that have been deleted are left out. */
  private async loadOnly(
    tasks: StoredTask[],
    types: Entry['type'][],
    charge?: Charge,
    read?: TaskEntry[],
  ): Promise<TaskRecord[]> {
    if (tasks.length === 0) return [];
    const inTurn = <Result>(read: () => Promise<Result>) => this.database.reads.run(tasks[0]!, read);
    let size = tasks.reduce((sum, task) => sum + task.size, 0);
    const isSmall = size <= SHARED_BYTES;
    if (charge && size > PAGE_BYTES && !types.includes('artifact'))
      size = await inTurn(() => this.logs.sizeOfTasks(tasks, types));
    // The entries come in one piece, and their text is held until all are parsed.
    charge?.(2 * size);
    const records = new Map(tasks.map((task) => [task.id, new TaskRecord(task)]));
    const entries =
      read ??
      (await (isSmall ? this.reads.smallLogs(tasks, { types }) : inTurn(() => this.logs.ofTasks(tasks, types))));
    charge?.(2 * Math.max(entries.reduce((sum, { body }) => sum + body.length, 0) - size, 0));
    for (const stored of entries) records.get(stored.taskId)?.apply(decodeCharged(stored, charge));
    return [...records.values()].filter(({ seq }) => seq > 0);
  }

  private async catchUp(
    record: TaskRecord,
    { id, size }: StoredTask,
    until: number,
    charge: Charge | undefined,
    inTurn: (read: () => Promise<StoredEntry[]>) => Promise<StoredEntry[]>,
  ): Promise<TaskRecord> {
    charge?.(size);
    while (record.seq < until) {
      const entries = await inTurn(() =>
        size > PAGE_BYTES ? this.logs.page(id, record.seq, until, PAGE_BYTES) : this.logs.range(id, record.seq, until),
      );
      if (entries.length === 0) throw taskNotFound();
      for (const stored of entries) record.apply(decodeCharged(stored, charge));
    }
    return record;
  }
}

/** The types of entry that make a task as callers see it. */
export function shownTypes({ artifacts }: { artifacts: boolean }): Entry['type'][] {
  return artifacts ? ['turn', 'status', 'artifact'] : ['turn', 'status'];
}

/** The entry's length was charged before it was read. The rest of its weight is known only now. */
function decodeCharged(stored: StoredEntry, charge?: Charge): LoggedEntry {
  const weight = weighJson(stored.body);
  charge?.(weight - stored.body.length);
  return decode(stored, weight);
}
