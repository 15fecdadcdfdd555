import { Injectable } from '@nestjs/common';
import { weighJson } from '#capacity';
import {
  type Append,
  type AuditRow,
  commitWithFiles,
  Database,
  type Lease,
  LogRepository,
  type NewEntry,
  type NewPushConfig,
  type TaskRow,
} from '#persistence';
import { isAtRest, isTerminal, isWaiting, JsonText } from '#protocol';
import type { Entry, StatusEntry, TurnEntry } from './entries.js';
import { Feed } from './feed.js';
import { RuntimeEvents } from './runtime-events.js';
import { type LoggedEntry, TaskRecord } from './task-record.js';

/** An entry with its stored form. */
export interface Draft extends NewEntry {
  entry: Entry;
  json: JsonText<Entry>;
  weight: number;
}

export function draft(entry: Entry, messageKey?: string): Draft {
  const artifactId = entry.type === 'artifact' ? entry.artifact.artifactId : undefined;
  const json = new JsonText(entry);
  return { entry, type: entry.type, json, body: json.toString(), weight: weighJson(json), artifactId, messageKey };
}

export interface Change {
  drafts: Draft[];
  actors: readonly string[];
  audit: AuditRow[];
  expected?: Append['expected'];
  openCalls?: boolean;
  undo?: Append['undo'];
  /** The task has ended, and the entries are those of its undoing. */
  undoing?: boolean;
  /** For a new turn that this replica will run. Without it the turn is queued. */
  lease?: Lease;
  webhook?: NewPushConfig;
}

/** The one way to write a task's log. Subscribers hear of a write once it is committed. */
@Injectable()
export class TaskLog {
  constructor(
    private readonly database: Database,
    private readonly logs: LogRepository,
    private readonly feed: Feed,
    private readonly events: RuntimeEvents,
  ) {}

  /** Creates a task. Gives nothing when its message key is taken. */
  async open(
    row: TaskRow,
    turn: TurnEntry,
    messageKey: string | undefined,
    { lease, webhook }: Pick<Change, 'lease' | 'webhook'>,
  ): Promise<TaskRecord | undefined> {
    const { json, body, weight } = draft(turn);
    const head = await commitWithFiles(this.database, row, {
      kind: 'opening',
      id: row.id,
      task: row,
      worker: lease?.worker,
      leaseMs: lease?.leaseMs,
      state: turn.state,
      at: turn.at,
      messageKey,
      json,
      body,
      webhook,
      actors: turn.origin.actors.join(' '),
      audit: auditOf(
        [{ action: 'task.accepted', detail: JSON.stringify({ skill: row.skill, binding: turn.origin.binding }) }],
        webhook,
      ),
    });
    if (head === undefined) return undefined;
    const record = new TaskRecord(row);
    record.apply({ seq: head, entry: turn, size: body.length, weight });
    return record;
  }

  /** Gives the entries in their places, or nothing when the task has ended or the fence has moved. */
  async append(task: TaskRow, change: Change): Promise<LoggedEntry[] | undefined> {
    const status = change.drafts.findLast(isStatus)?.entry;
    const last = change.drafts.at(-1)!.entry;
    const head = await commitWithFiles(this.database, task, {
      kind: 'append',
      id: task.id,
      expected: change.expected,
      entries: change.drafts,
      state: status?.state,
      at: status?.at,
      lease: change.undoing ? 'undo' : last.type === 'parked' ? 'wait' : leaseAfter(status),
      wakeAt: last.type === 'parked' ? (last.wakeAt ?? 'infinity') : undefined,
      undo: change.undo,
      worker: change.lease?.worker,
      leaseMs: change.lease?.leaseMs,
      openCalls: change.openCalls,
      webhook: change.webhook,
      actors: change.actors.join(' '),
      audit: auditOf(change.audit, change.webhook),
    });
    return head === undefined ? undefined : this.committed(task, change.drafts, head);
  }

  /** After a commit whose reply was lost: gives the entries if the log shows that it went through. */
  async recover(task: TaskRow, drafts: Draft[], after: number): Promise<LoggedEntry[] | undefined> {
    const stored = await this.logs.range(task.id, after, after + drafts.length);
    const isOurs = drafts.every(({ body }, index) => stored[index]?.body === body);
    return isOurs ? this.committed(task, drafts, after + drafts.length) : undefined;
  }

  private committed(task: TaskRow, drafts: Draft[], head: number): LoggedEntry[] {
    const base = head - drafts.length;
    const logged = drafts.map(({ entry, body, weight }, index) => ({
      seq: base + index + 1,
      entry,
      size: body.length,
      weight,
    }));
    const last = drafts.findLast(isStatus);
    if (last && isAtRest(last.entry.state)) {
      this.events.emit('cameToRest', task, last.entry.state);
    }
    this.feed.publish(task, logged);
    return logged;
  }
}

function auditOf(rows: AuditRow[], webhook?: NewPushConfig): AuditRow[] {
  return webhook ? [...rows, { action: 'webhook.created' }] : rows;
}

function isStatus(candidate: Draft): candidate is Draft & { entry: TurnEntry | StatusEntry } {
  return candidate.type === 'turn' || candidate.type === 'status';
}

function leaseAfter(status: TurnEntry | StatusEntry | undefined): Append['lease'] {
  if (!status) return 'keep';
  if (status.type === 'turn') return 'turn';
  if (isTerminal(status.state)) return 'end';
  return isWaiting(status.state) ? 'wait' : 'keep';
}
