import { setTimeout as sleep } from 'node:timers/promises';
import { overdrawWhenPossible, TASK_OVERDRAFT } from '#capacity';
import { type AuditRow, CommitInDoubt, isUnavailable } from '#persistence';
import { isTerminal, type Metadata } from '#protocol';
import { outsideTrace } from '#telemetry';
import type { Entry } from '../log/entries.js';
import { executionCost } from '../log/record-memory.js';
import { type Change, draft, type Draft, type TaskLog } from '../log/task-log.js';
import type { LoggedEntry, TaskRecord } from '../log/task-record.js';

/** How far a skill may run ahead of the database. */
const WINDOW_SIZE = 256 * 1024;
const RETRY_MS = 250;

/**
 * One execution's writes, in order and behind its fence. What is appended while a commit is in flight goes into the next,
 * so a stream of chunks costs a few commits and a short task costs one.
 */
export class LogWriter {
  /** These two go with every write. */
  openCalls?: boolean;
  undo?: Change['undo'];
  /** The size of the task's log once all that was appended is committed. */
  size: number;

  private drafts: Draft[] = [];
  private auditRows: AuditRow[] = [];
  private pendingSize = 0;
  private waiting: ((committed: boolean) => void)[] = [];
  private flushing = false;
  private closed = false;
  private abandoned = false;
  private earlierOutagesMs = 0;
  private failingSince?: number;

  constructor(
    private readonly record: TaskRecord,
    private readonly fence: number,
    private readonly taskLog: TaskLog,
    /** Called when nothing more can be written: the task is no longer this execution's, or a write was refused as faulty. */
    private readonly onAbandoned: (fault?: unknown) => void,
  ) {
    this.size = record.size;
  }

  /** How long the database has kept this execution's writes waiting by being unavailable. */
  get outageMs(): number {
    return this.earlierOutagesMs + Date.now() - (this.failingSince ?? Date.now());
  }

  get congested(): boolean {
    return this.pendingSize > WINDOW_SIZE;
  }

  /** Gives the entry as it is stored, which shares nothing with the skill's own objects. */
  append<E extends Entry>(entry: E): E {
    const next = draft(entry);
    next.entry = next.json.parse();
    if (this.abandoned || this.closed) return next.entry as E;
    this.drafts.push(next);
    this.pendingSize += next.body.length;
    this.size += next.body.length;
    if (!this.flushing) {
      this.flushing = true;
      // After the promises that are already settled: a skill's last artifact and its ending share a commit.
      outsideTrace(() => process.nextTick(() => void this.flush()));
    }
    return next.entry as E;
  }

  /** Goes with the next entry. */
  audit(action: string, detail?: Metadata): void {
    this.auditRows.push({ action, detail: detail && JSON.stringify(detail) });
  }

  /** Resolves when all that was appended is committed, or with false when it never will be. */
  committed(): Promise<boolean> {
    return new Promise((resolve) => this.whenCommitted(resolve));
  }

  whenCommitted(callback: (committed: boolean) => void): void {
    if (this.flushing && !this.abandoned) this.waiting.push(callback);
    else callback(!this.abandoned);
  }

  /** Takes no more entries. */
  close(): void {
    this.closed = true;
  }

  /** Gives up on whatever is not committed yet. */
  abandon(): void {
    this.abandoned = true;
    this.drafts = [];
    for (const resolve of this.waiting.splice(0)) resolve(false);
  }

  private async flush(): Promise<void> {
    while (this.drafts.length > 0) {
      const room = this.chargePending();
      if (room) await room;
      if (this.abandoned) break;
      const { drafts, auditRows: audit, waiting } = this;
      [this.drafts, this.auditRows, this.waiting, this.pendingSize] = [[], [], [], 0];
      const expected = { fence: this.fence, seq: this.record.seq };
      const logged = await this.write({
        drafts,
        audit,
        expected,
        actors: this.record.turn.origin.actors,
        openCalls: this.openCalls,
        undo: this.undo,
        undoing: isTerminal(this.record.state),
      });
      for (const entry of logged ?? []) this.record.apply(entry);
      for (const resolve of waiting) resolve(logged !== undefined);
    }
    this.flushing = false;
    for (const resolve of this.waiting.splice(0)) resolve(!this.abandoned);
  }

  /** Charges the log's growth. Large entries wait for memory, and meanwhile hold the skill back as a slow database would. */
  private chargePending(): Promise<void> | void {
    const { memory, weight } = this.record;
    if (!memory) return;
    const pending = this.drafts.reduce((sum, next) => sum + next.weight, 0);
    const more = executionCost(weight + pending) - memory.amount;
    if (more <= 0) return;
    if (pending >= WINDOW_SIZE) return overdrawWhenPossible(memory, more, TASK_OVERDRAFT, () => !this.abandoned);
    memory.force(more);
  }

  /** Keeps trying through an outage. The fence makes a second try harmless when the first went through unseen. */
  private async write(change: Change): Promise<LoggedEntry[] | undefined> {
    const { row, seq } = this.record;
    let inDoubt = false;
    let fault: unknown;
    while (!this.abandoned) {
      const triedAt = Date.now();
      try {
        let logged = await this.taskLog.append(row, change);
        if (this.failingSince) [this.earlierOutagesMs, this.failingSince] = [this.outageMs, undefined];
        if (inDoubt) logged ??= await this.taskLog.recover(row, change.drafts, seq);
        if (logged) return logged;
        break;
      } catch (error) {
        if (!isUnavailable(error)) {
          fault = error;
          break;
        }
        this.failingSince ??= triedAt;
        inDoubt ||= error instanceof CommitInDoubt;
        await sleep(RETRY_MS);
      }
    }
    this.abandon();
    this.onAbandoned(fault);
    return undefined;
  }
}
