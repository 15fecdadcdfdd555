import { Semaphore } from 'async-mutex';
import { CallFailure, type CallOptions, type Content, type Output, type TaskContext, TaskFailure } from '#agent';
import { type FairShare, memoryBudgetOf } from '#capacity';
import type { Settings } from '#config';
import { computeInTurn } from './cpu-turns.js';
import { type Admitted, type LazyRequest, RunMemory } from './run-memory.js';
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

const isRejection = (failure: unknown) => failure instanceof CallFailure && failure.rejected;

/** The orchestrator's task, with the run's limits. */
export class RunContext {
  /** The targets of the calls that were not rejected, and so may have done something. */
  readonly accepted = new Set<string>();
  /** Whether a step that the run needs has failed, other than by its agent's refusal. */
  broken = false;
  private readonly calling: Semaphore;
  /** One expression at a time waits for a turn, so that a wide run does not hold up its user's others. */
  private computing?: Semaphore;
  private readonly budget: FairShare;
  private readonly memory: RunMemory;
  private steps = 0;

  constructor(
    readonly task: TaskContext<unknown>,
    private readonly settings: Pick<Settings, 'MAX_PARALLEL_STEPS' | 'MAX_RUN_STEPS' | 'MEMORY_LIMIT'>,
  ) {
    this.calling = new Semaphore(settings.MAX_PARALLEL_STEPS);
    this.budget = memoryBudgetOf(settings);
    this.memory = new RunMemory(task);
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

  async call(id: string, target: string, make: LazyRequest, options: CallOptions): Promise<Content> {
    await this.task.mayBegin(id);
    const [, leave] = await this.calling.acquire();
    let admitted: Admitted | undefined;
    let rejected = false;
    try {
      admitted = await this.memory.admit('calls', make);
      // A child may wait for days, and its place is given up meanwhile.
      const onIdle = (): void => {
        admitted?.leave();
        leave();
      };
      return await this.task.call(
        target,
        admitted.request,
        Object.assign({}, options, { key: id, relay: true, onIdle }),
      );
    } catch (failure) {
      rejected = isRejection(failure);
      throw failure;
    } finally {
      admitted?.release();
      leave();
      if (!rejected) for (const skill of [target, ...(options.fallback ?? [])]) this.accepted.add(skill);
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
      this.broken ||= !tolerated && !isRejection(failure);
      throw new StepFailure(error, isRejection(failure));
    }
  }

  /** Runs a workflow inside `depth` others. Those at one depth run together as far as the size of their requests allows. */
  async nest(depth: number, make: LazyRequest, workflow: (request: Content) => Promise<Content>): Promise<Content> {
    const { request, release } = await this.memory.admit(depth, make);
    try {
      const result = await workflow(request);
      return depth > 0 ? this.memory.keep(result) : result;
    } finally {
      release();
    }
  }

  /** For a step's result, which expressions may read until the run ends. */
  keep(result: Content): Content {
    return this.memory.keep(result, true);
  }

  /** Evaluates expressions in turn with other runs, so that the process serves others between them. */
  compute<Value>(work: () => Value): Promise<Value> {
    const { task } = this;
    const unlessEnded = (): Value => {
      task.signal.throwIfAborted();
      return work();
    };
    const computing = (this.computing ??= new Semaphore(1));
    return task.keepAwake(() =>
      computing.acquire().then(([, leave]) => computeInTurn(task.caller, this.budget, unlessEnded).finally(leave)),
    );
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
