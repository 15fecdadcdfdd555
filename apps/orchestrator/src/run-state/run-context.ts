import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { CallFailure, type CallOptions, type Content, type Output, type TaskContext, TaskFailure } from '#agent';
import type { Settings } from '#config';
import { type Recorded, recordKey, type StepError, WHOLE } from './run-record.js';

/** A failure that has been noted at the step where it happened, on its way up. */
export class StepFailure extends Error {
  constructor(
    readonly error: StepError,
    /** The agent that the step called declined the task. */
    readonly rejected: boolean,
  ) {
    super(error.message);
  }
}

/** A step's place in a run. */
export interface StepPosition {
  id: string;
  /** Whether the run goes on if it fails. */
  tolerated: boolean;
  /** The workflows that it is inside, outermost first. */
  within: readonly string[];
}

/** A request is made only when its turn comes, so a wide fan-out holds few at once. */
export type LazyRequest = () => Content | Promise<Content>;

const SLICE_MS = 10;

/** The orchestrator's task, with the run's limits. */
export class RunContext {
  private readonly limit: LimitFunction;
  private steps = 0;
  private sliceEnd = performance.now() + SLICE_MS;
  private pause?: Promise<void>;

  constructor(
    readonly task: TaskContext<unknown>,
    private readonly settings: Pick<Settings, 'MAX_PARALLEL_STEPS' | 'MAX_RUN_STEPS'>,
  ) {
    this.limit = pLimit(settings.MAX_PARALLEL_STEPS);
  }

  record<Kind extends keyof Recorded>(
    kind: Kind,
    id: string,
    work: () => Recorded[Kind] | Promise<Recorded[Kind]>,
  ): Promise<Recorded[Kind]> {
    return this.task.step(recordKey(kind, id), work, { effects: 'none' }) as Promise<Recorded[Kind]>;
  }

  ask(id: string, question: Output): Promise<Content> {
    return this.task.ask(question, { key: `question:${id}` });
  }

  async call(id: string, target: string, request: LazyRequest, options: CallOptions): Promise<Content> {
    await this.task.mayBegin(id);
    const leave = await new Promise<() => void>((enter) => void this.limit(() => new Promise<void>(enter)));
    try {
      // A child may wait for days, and its place is given up meanwhile.
      return await this.task.call(target, await request(), { ...options, key: id, relay: true, onIdle: leave });
    } finally {
      leave();
    }
  }

  /** Does a step's work. If that fails, notes why and throws a `StepFailure`. */
  async attempt<Result>({ id, tolerated }: StepPosition, work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (failure) {
      if (!(failure instanceof TaskFailure)) throw failure;
      const { code, agent } = failure.details as Pick<StepError, 'code' | 'agent'>;
      const error = { code, message: failure.message, agent, step: id === WHOLE ? undefined : id };
      await this.record('note', id, () => ({ kind: 'failed', error, tolerated }));
      throw new StepFailure(error, failure instanceof CallFailure && failure.rejected);
    }
  }

  /** Computes in slices of time, so that the process serves others between a run's many expressions. */
  async compute<Value>(work: () => Value): Promise<Value> {
    while (performance.now() > this.sliceEnd) {
      await (this.pause ??= this.task.keepAwake(nextTurn).then(() => {
        this.pause = undefined;
        this.sliceEnd = performance.now() + SLICE_MS;
      }));
    }
    return work();
  }

  /** Counts steps against the run's limit, before any of them starts. */
  reserve(steps: number): void {
    const most = this.settings.MAX_RUN_STEPS;
    if (this.steps + steps > most) {
      throw new TaskFailure(`A run may have ${most} steps (MAX_RUN_STEPS)`, { code: 'too_many_steps' });
    }
    this.steps += steps;
  }
}
