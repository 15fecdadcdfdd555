import { Injectable } from '@nestjs/common';
import { NIL } from 'uuid';
import type { Party } from '#capacity';
import { FIND_TASKS, LIST_TASKS, READ_LOGS } from '../commit/reads.sql.js';
import type { SqlFunction } from '../commit/sql-function.js';
import type { StoredTask, Visibility } from '../commit/task-row.js';
import { Database } from '../database/database.js';
import { LogRepository, type TaskEntry } from '../tasks/log.repository.js';
import { type TaskCursor, type TaskFilter, TaskRepository } from '../tasks/task.repository.js';
import { GroupRead, type InTurn } from './group-read.js';

export interface TaskListing {
  visibility: Visibility;
  filter: Pick<TaskFilter, 'contextId' | 'state' | 'updatedSince'>;
  after?: TaskCursor;
  pageSize: number;
  /** The types of entry to bring, if the page's logs are within `logBytes`. */
  types: readonly string[];
  logBytes: number;
}

export interface TaskPage {
  /** The page, and one task more if there is another page. */
  found: StoredTask[];
  total: number;
  entries?: TaskEntry[];
}

type WithLog<Row> = Row & { n: number; log: string | null };

/** A list's total is exact up to here, since a count reads every row that it counts. */
const MOST_COUNTED = 10_000;
/** A filtered list that would look at more tasks may be served better by another index. */
const MOST_FILTERED = 1000;

/** The reads of tasks and small logs that requests make most. They take their users' turns, and share statements. */
@Injectable()
export class TaskReads {
  private readonly finds: GroupRead<WithLog<StoredTask>>;
  private readonly lists: GroupRead<WithLog<StoredTask & { scanned: number; matched: number; place: number | null }>>;
  private readonly logReads: GroupRead<WithLog<{ id: string }>>;

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly logs: LogRepository,
  ) {
    const group = <Row extends { n: number }>({ name }: SqlFunction, inTurn: InTurn) =>
      new GroupRead<Row>(
        (columns) => database.query(`SELECT * FROM ${name}(${columns.map((_, n) => `$${n + 1}`).join()})`, columns),
        inTurn,
        database.reads.share.capacity,
      );
    this.finds = group(FIND_TASKS, (user, work) => database.readFor(user, work));
    this.lists = group(LIST_TASKS, (user, work) => database.readFor(user, work));
    this.logReads = group(READ_LOGS, (user, work) => database.reads.run(user, work));
  }

  /** A task that the user may see, with its log if that is within `logBytes`. */
  async find(
    user: Party,
    id: string,
    { agent, owner, actor }: Visibility,
    logBytes = 0,
  ): Promise<{ task: StoredTask; entries?: TaskEntry[] } | undefined> {
    const [row] = await this.finds.read(user, [id, agent, owner, actor, logBytes], logBytes);
    if (!row) return undefined;
    const { n: _, log, ...task } = row;
    return { task, entries: log ? await this.entriesOf([row]) : undefined };
  }

  /** Most recently updated first. */
  async list(user: Party, listing: TaskListing): Promise<TaskPage> {
    const { visibility, filter, after, pageSize, types, logBytes } = listing;
    const { agent, owner, actor } = visibility;
    const { contextId, state, updatedSince = '-infinity' } = filter;
    const { updatedAt = 'infinity', id = NIL } = after ?? {};
    const most = (actor ?? contextId ?? state) === undefined ? MOST_COUNTED : MOST_FILTERED;
    const rows = await this.lists.read(
      user,
      [agent, owner, actor, contextId, state, updatedSince, updatedAt, id, pageSize, most, logBytes, types.join()],
      logBytes,
    );
    const { scanned, matched: total } = rows[0]!;
    const found = rows.filter(({ place }) => place !== null).sort((a, b) => a.place! - b.place!);
    const isCertain = scanned < most || (total === MOST_COUNTED && found.length > pageSize);
    if (!isCertain) return this.listAlone(user, listing);
    return { found, total, entries: found[0]?.log ? await this.entriesOf(found) : undefined };
  }

  /** The entries of each task after `after` and up to its `seq`, for logs that together are small. */
  async smallLogs(
    tasks: readonly Pick<StoredTask, 'id' | 'seq' | 'size' | keyof Party>[],
    { after = 0, types }: { after?: number; types?: readonly string[] },
  ): Promise<TaskEntry[]> {
    const values = [tasks.map(({ id }) => id).join(), tasks.map(({ seq }) => seq).join(), after, types?.join()];
    const bytes = tasks.reduce((sum, { size }) => sum + size, 0);
    return this.entriesOf(await this.logReads.read(tasks[0]!, values, bytes));
  }

  /** With statements that are planned for this list's values, and that nobody else waits for. */
  private async listAlone(user: Party, { visibility, filter, after, pageSize }: TaskListing): Promise<TaskPage> {
    const [found, total] = await Promise.all([
      this.database.reads.run(user, () => this.tasks.list(visibility, filter, pageSize + 1, after)),
      this.database.reads.run(user, () => this.tasks.count(visibility, filter, MOST_COUNTED)),
    ]);
    return { found, total };
  }

  private entriesOf(rows: readonly WithLog<{ id: string }>[]): Promise<TaskEntry[]> {
    return this.logs.whole(rows.flatMap(({ id, log }) => log?.split('\n').map((line) => entryIn(line, id)) ?? []));
  }
}

function entryIn(line: string, taskId: string): TaskEntry {
  const space = line.indexOf(' ');
  return { taskId, seq: Number(line.slice(0, space)), body: line.slice(space + 1) };
}
