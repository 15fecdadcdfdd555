import { type Reservation, weighJson } from '#capacity';
import type { StoredEntry, TaskRow } from '#persistence';
import {
  A2aError,
  type Artifact,
  isTerminal,
  type Message,
  type StreamResponse,
  type Task,
  type TaskState,
  type TaskStatus,
  WIRE_STATES,
} from '#protocol';
import {
  type ArtifactEntry,
  type CallRecord,
  type Entry,
  ENTRY_FORMATS,
  type InheritedEntry,
  type ParkedEntry,
  type ReplayEntry,
  type StatusEntry,
  type TurnEntry,
  type UndoEntry,
  type WokeEntry,
} from './entries.js';
import { keyOf, timeoutKey } from './keys.js';
import { asksCaller } from './waiting-for.js';

/** An entry in its place in the log. `size` is that of its stored form, and `weight` what it takes in memory. */
export interface LoggedEntry {
  seq: number;
  entry: Entry;
  size: number;
  weight: number;
}

/** A log holds an entry that only a later release can read. */
export class NewerLogFormat extends A2aError {
  constructor() {
    super('Unavailable', 'A newer release wrote this task, and this replica cannot read it; try again shortly');
  }
}

export function decode({ seq, body }: StoredEntry, weight = weighJson(body)): LoggedEntry {
  const entry = JSON.parse(body) as Entry;
  if (!Object.hasOwn(ENTRY_FORMATS, entry.type)) throw new NewerLogFormat();
  return { seq, entry, size: body.length, weight };
}

export interface RecordedArtifact {
  artifact: Artifact;
  finished: boolean;
  checkpoint: unknown;
}

/** A task as the fold of its log. It only ever holds what is committed. */
export class TaskRecord {
  seq = 0;
  size = 0;
  weight = 0;
  /** What the record takes of the memory budget, while an execution adds to it. */
  memory?: Reservation;
  state: TaskState = 'submitted';
  status: TaskStatus = { state: WIRE_STATES.submitted };
  readonly history: Message[] = [];
  readonly artifacts = new Map<string, RecordedArtifact>();
  readonly turns: TurnEntry[] = [];
  /** In the order in which they happened, inherited ones first. The two maps below are views of it, by key. */
  readonly replayEntries: ReplayEntry[] = [];
  readonly steps = new Map<string, unknown>();
  readonly calls = new Map<string, CallRecord>();
  readonly reports: Message[] = [];

  inherited?: InheritedEntry;
  /** The key of the question that a message would answer now. */
  question?: string;
  /** The place in the log of the latest status. */
  statusSeq = 0;
  /** Set while the task is parked. */
  parked?: ParkedEntry;
  /** How long it has been parked in this turn. */
  parkedMs = 0;
  /** When the turn first ended or asked. A woken task may do so again, and then `isLatest` is false. */
  turnEnd?: { at: string; isLatest: boolean };
  /** `from` is the first of the replay entries since the undoing was last begun. */
  undo?: { state: UndoEntry['state']; from: number };

  private knownKeyScope?: string;
  private worked = 0;
  private workingSince?: string;

  constructor(readonly row: TaskRow) {}

  /** The turn that created the task. */
  get opening(): TurnEntry {
    return this.turns[0]!;
  }

  get turn(): TurnEntry {
    return this.turns.at(-1)!;
  }

  /**
   * What the task's idempotency keys are made from. A retry has those of the task before it, and a message that is
   * sent again after its task was deleted has those that it had the first time.
   */
  get keyScope(): string {
    if (this.inherited) return this.inherited.keyScope;
    const { id, owner, actor, agent, skill } = this.row;
    const { keysByMessage, message } = this.opening;
    return (this.knownKeyScope ??= keysByMessage
      ? keyOf(owner, actor, agent, skill, message.messageId, message.parts)
      : id);
  }

  /** Time spent working so far. Queuing, waiting and downtime do not count. */
  workedMs(now: number): number {
    return this.worked + (this.workingSince ? now - Date.parse(this.workingSince) : 0);
  }

  /** An execution and a caller waiting on it may both bring the same entry. */
  apply({ seq, entry, size, weight }: LoggedEntry): void {
    if (seq <= this.seq) return;
    this.seq = seq;
    this.size += size;
    this.weight += weight;
    if (entry.type === 'artifact') this.applyArtifact(entry);
    else if (entry.type === 'turn' || entry.type === 'status') this.applyStatus(entry);
    else if (entry.type === 'inherited') this.applyInherited(entry);
    else if (entry.type === 'parked' || entry.type === 'woke') this.applyParking(entry);
    else if (entry.type === 'undo') this.undo = { state: entry.state, from: this.replayEntries.length };
    else this.applyReplay(entry);
  }

  toTask(historyLength?: number): Task {
    const task: Task = { id: this.row.id, contextId: this.row.contextId, status: this.status };
    if (this.artifacts.size > 0) {
      // The record goes on growing while the snapshot is being sent.
      task.artifacts = Array.from(this.artifacts.values(), ({ artifact }) => ({
        ...artifact,
        parts: [...artifact.parts],
      }));
    }
    if (historyLength !== 0) task.history = this.history.slice(-(historyLength ?? 0));
    return task;
  }

  private applyStatus(entry: TurnEntry | StatusEntry): void {
    this.statusSeq = this.seq;
    if (entry.type === 'turn') {
      [this.parked, this.parkedMs] = [undefined, 0];
      this.turns.push(entry);
      // Adding to a spread would make V8 build a hidden class for each message.
      this.history.push(Object.assign({}, entry.message, { taskId: this.row.id, contextId: this.row.contextId }));
      if (this.question !== undefined) {
        this.applyReplay({ type: 'answer', key: this.question, at: entry.at, message: entry.message });
      }
    } else if (entry.message) {
      this.history.push(entry.message);
      if (entry.state === 'working') this.reports.push(entry.message);
    }
    // A task that is woken beside its question may work for a while, and the question stays open.
    if (entry.type === 'turn') this.question = undefined;
    else if (entry.state !== 'working' || entry.message?.metadata?.waitingFor) this.question = entry.asks;

    if (entry.type === 'status') this.worked -= entry.idleMs ?? 0;
    this.clock(entry.at, entry.state === 'working');
    this.state = entry.state;
    this.status = statusOf(entry);
    if (entry.type === 'turn') this.turnEnd = undefined;
    else if (this.turnEnd) this.turnEnd.isLatest = false;
    else if (isTerminal(entry.state) || asksCaller(this.status)) this.turnEnd = { at: entry.at, isLatest: true };
  }

  private applyParking(entry: ParkedEntry | WokeEntry): void {
    if (entry.type === 'woke') this.parkedMs += Date.parse(entry.at) - Date.parse(this.parked?.at ?? entry.at);
    if (entry.type === 'woke' && this.turnEnd) this.turnEnd.isLatest = false;
    this.parked = entry.type === 'parked' ? entry : undefined;
    this.clock(entry.at, !this.parked && this.state === 'working');
  }

  private clock(at: string, working: boolean): void {
    if (working) {
      this.workingSince ??= at;
    } else if (this.workingSince) {
      this.worked = this.workedMs(Date.parse(at));
      this.workingSince = undefined;
    }
  }

  private applyInherited(entry: InheritedEntry): void {
    this.inherited = entry;
    for (const inherited of entry.entries) this.applyReplay(inherited);
  }

  private applyReplay(entry: ReplayEntry): void {
    this.replayEntries.push(entry);
    if (entry.type === 'step') this.steps.set(entry.key, entry.value);
    else if (entry.type === 'call') this.calls.set(entry.call.key, entry.call);
    else if (entry.type === 'resolved' && entry.key === timeoutKey(this.question)) this.question = undefined;
  }

  private applyArtifact({ artifact, append, lastChunk = false, checkpoint }: ArtifactEntry): void {
    const begun = append ? this.artifacts.get(artifact.artifactId)?.artifact : undefined;
    const whole = begun ?? { ...artifact, parts: [] };
    for (const part of artifact.parts) whole.parts.push(part);
    this.artifacts.set(artifact.artifactId, { artifact: whole, finished: lastChunk, checkpoint });
  }
}

/** What subscribers and webhooks see of an entry. Steps and calls are the agent's own business. */
export function eventOf(
  { id: taskId, contextId }: Pick<TaskRow, 'id' | 'contextId'>,
  entry: Entry,
): StreamResponse | undefined {
  if (entry.type === 'turn' || entry.type === 'status')
    return { statusUpdate: { taskId, contextId, status: statusOf(entry) } };
  if (entry.type !== 'artifact') return undefined;
  const { artifact, append = false, lastChunk = false } = entry;
  return { artifactUpdate: { taskId, contextId, artifact, append, lastChunk } };
}

export function statusOf(entry: TurnEntry | StatusEntry): TaskStatus {
  const status: TaskStatus = { state: WIRE_STATES[entry.state], timestamp: entry.at };
  if (entry.type === 'status' && entry.message) status.message = entry.message;
  return status;
}
