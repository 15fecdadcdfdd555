import { setMaxListeners } from 'node:events';
import { inspect } from 'node:util';
import { Logger } from '@nestjs/common';
import { TaskFailure } from '#agent';
import type { Caller } from '#auth';
import type { Settings } from '#config';
import { type AwaitedChild, throughOutage } from '#persistence';
import { isTerminal } from '#protocol';
import { idsOf, NO_TRACE, type Trace } from '#telemetry';
import type { Entry, StatusEntry } from '../log/entries.js';
import { callerOfTask } from '../log/ownership.js';
import { redacted } from '../log/redaction.js';
import { failureEntry, statusEntry } from '../log/status.js';
import type { TaskLog } from '../log/task-log.js';
import type { TaskRecord } from '../log/task-record.js';
import { assuredMs } from './assured-lease.js';
import { LogWriter } from './log-writer.js';

/** The task has nothing to do until a time, or until something wakes it. */
export interface Parking {
  type: 'parking';
  /** Unset if the task's status says it already. */
  status?: StatusEntry;
  wakeAt?: number;
  children: AwaitedChild[];
}

/** `handover` lets another replica go on. With `lost`, the task is no longer this execution's. */
export type Ending = StatusEntry | Parking | 'handover' | 'lost';

export const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Made once, since each execution's end would otherwise capture a stack. */
const ENDED = new DOMException("The task's execution has ended", 'AbortError');

/**
 * What a skill gets from its task once its execution has ended. Its code stops there, as if the process had, and so it can
 * neither catch the ending nor act on it.
 */
export function halt(): Promise<never> {
  return new Promise(() => {});
}

/** One execution of a task's skill, under one lease. The first reason to end it wins. */
export class Execution {
  private static readonly logger = new Logger(Execution.name);

  readonly log: LogWriter;
  readonly ending: Promise<Ending>;
  trace: Trace = NO_TRACE;
  ended = false;
  /** Set when the database refused a write as faulty, which a rerun would only repeat. */
  fault?: unknown;
  /** The last step or stream that threw. If its error ends the execution, the failure names it and the log shows the original. */
  failedStep?: { key?: string; error: unknown; original: unknown };

  /** The task has ended, and this execution replays the skill only to undo its steps. */
  readonly undoing: boolean;
  /** Set while a task that was woken still shows its caller the status with which it parked. */
  dormant = false;
  /** The task was running in a process that died. */
  suspected = false;
  /** Called whenever a step, call or stream has stopped working. */
  onActivity?: () => void;
  /** The work of steps that have an undo. An undo should not overtake its step. */
  undoableWork?: Promise<unknown>[];
  /** Set if it runs under a concurrency key. Resolves once its code has stopped and its permit is given up. */
  permitReleased?: Promise<void>;

  private resolveEnding!: (ending: Ending) => void;
  private timer?: NodeJS.Timeout;
  private controller?: AbortController;
  private knownCaller?: Caller;
  private busy = 0;
  /** The keys of the steps, calls and streams that are at work. */
  private readonly busyKeys = new Set<string | undefined>();
  private renewals: (() => void)[] = [];

  constructor(
    readonly record: TaskRecord,
    readonly fence: number,
    /** The time, by `performance.now()`, at which the lease was last asked for and granted. */
    public leasedAt: number,
    taskLog: TaskLog,
    private readonly settings: Settings,
  ) {
    this.undoing = isTerminal(record.state);
    this.ending = new Promise((resolve) => (this.resolveEnding = resolve));
    this.log = new LogWriter(record, fence, taskLog, (fault) => {
      this.fault = fault;
      this.end('lost');
    });
  }

  get id(): string {
    return this.record.row.id;
  }

  get caller(): Caller {
    return (this.knownCaller ??= callerOfTask(this.record));
  }

  /** Made on demand: most executions never need one, and it is not cheap. */
  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      setMaxListeners(0, this.controller.signal);
      if (this.ended) this.controller.abort(ENDED);
    }
    return this.controller.signal;
  }

  end(ending: Ending): void {
    if (ending === 'lost') this.log.abandon();
    if (this.ended) return;
    this.ended = true;
    clearTimeout(this.timer);
    this.resolveEnding(ending);
    this.controller?.abort(ENDED);
  }

  /** Only a `TaskFailure` is shown to the caller. */
  fail(error: unknown): void {
    if (!this.ended) this.end(this.failureOf(error));
  }

  failureOf(error: unknown): StatusEntry {
    const { row } = this.record;
    const step = this.failedStep?.error === error ? this.failedStep : undefined;
    let report = 'It threw a value that cannot be read';
    try {
      if (error instanceof TaskFailure) return failureEntry(row, error, step?.key);
      const original = step ? step.original : error;
      report = original instanceof Error ? String(original.stack) : inspect(original);
    } catch {
      // A getter of the thrown value threw too.
    }
    Execution.logger.error('A skill threw an unexpected error', idsOf(row), redacted(this.record, report));
    const failure = new TaskFailure(`The agent failed unexpectedly (trace ${row.traceId})`, { code: 'internal' });
    return failureEntry(row, failure, step?.key);
  }

  /** Fails the execution once the task has had its time, or its caller's deadline has passed. */
  watchDeadline(): void {
    const now = Date.now();
    const workedMs = this.record.workedMs(now) - this.log.outageMs;
    const leftMs = Math.min(this.deadline - now, this.settings.TASK_TIMEOUT - workedMs);
    if (leftMs <= 0) this.fail(new TaskFailure('The task ran out of time', { code: 'deadline_exceeded' }));
    else if (!this.ended) this.timer = setTimeout(() => this.watchDeadline(), Math.min(leftMs, LONGEST_TIMER_MS));
  }

  /** Appends on the skill's behalf. */
  write<E extends Entry>(entry: E): E {
    const isVisible = entry.type === 'status' || entry.type === 'artifact';
    if (this.undoing) return isVisible ? entry : this.log.append(entry);
    // A question stays open through steps beside it, such as a reminder.
    if (entry.type === 'status') this.dormant = false;
    else if (isVisible || this.record.question === undefined) this.showWorking();
    const stored = this.log.append(entry);
    if (this.log.size > this.settings.MAX_TASK_BYTES) {
      this.fail(
        new TaskFailure(`The task grew past its limit of ${this.settings.MAX_TASK_BYTES} bytes`, { code: 'too_large' }),
      );
    }
    return stored;
  }

  /** Tells the caller of a task that was woken that it has gone on. */
  showWorking(): void {
    if (this.dormant) this.write(statusEntry(this.record.row, 'working'));
  }

  /** When the caller gives up. Time spent parked does not count. */
  get deadline(): number {
    return (this.record.turn.origin.deadline ?? Infinity) + this.record.parkedMs;
  }

  /** Resolves once all that was written is durable. Like `halt`, it never does if the execution has ended by then. */
  committed(): Promise<void> {
    return new Promise((resolve) => this.log.whenCommitted((isDurable) => isDurable && !this.ended && resolve()));
  }

  /** Holds a fast producer back until the database has caught up. */
  paced(): Promise<void> | undefined {
    return this.ended || this.log.congested ? this.committed() : undefined;
  }

  /** A replica that was frozen, or cut off from the database, may have lost its lease without knowing. This waits to hear. */
  leaseHeld(): Promise<void> | undefined {
    if (this.ended) return halt();
    if (performance.now() - this.leasedAt <= assuredMs(this.settings.LEASE)) return undefined;
    return new Promise<void>((resolve) => this.renewals.push(resolve)).then(() => this.leaseHeld());
  }

  /** Runs something that may have effects, under the lease. The task does not park meanwhile. */
  async act<Result>(work: () => Result | Promise<Result>, key?: string): Promise<Result> {
    const renewal = this.leaseHeld();
    if (renewal) await renewal;
    this.busy++;
    this.busyKeys.add(key);
    try {
      return await work();
    } finally {
      this.busy--;
      this.busyKeys.delete(key);
      this.onActivity?.();
      if (this.ended) await halt();
    }
  }

  /** Whether a step, call or stream other than these is at work. */
  isActingBeside(keys: Iterable<string>): boolean {
    return this.busy > [...keys].filter((key) => this.busyKeys.has(key)).length;
  }

  /** Waits for something within `act`, without counting as at work meanwhile. */
  async aside(wait: Promise<void> | undefined): Promise<void> {
    if (!wait) return;
    this.busy--;
    await wait;
    this.busy++;
  }

  /** A database outage delays an execution's read instead of failing its task. */
  throughOutage<Value>(read: () => Promise<Value>): Promise<Value> {
    return this.ended
      ? halt()
      : throughOutage(this, read).catch((error: Error) => (this.ended ? halt() : Promise.reject(error)));
  }

  renewed(at: number): void {
    this.leasedAt = at;
    for (const resolve of this.renewals.splice(0)) resolve();
  }
}
