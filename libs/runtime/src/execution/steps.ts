import { type StepOptions, TaskFailure } from '#agent';
import { copyJson } from '#protocol';
import type { StepEntry, StepFailedEntry, StepIdentity } from '../log/entries.js';
import type { Artifacts } from './artifacts.js';
import { type Execution, halt } from './execution.js';
import { afterMicrotasks } from './outcome-order.js';
import type { Replay } from './replay.js';
import { restoreError, storeError } from './stored-error.js';
import { isUndoKey } from './undos.js';

type Outcome = StepEntry | StepFailedEntry;

const now = () => new Date().toISOString();

/** The steps of one execution. One that an earlier execution recorded gives its result or throws its error, and is not taken again. */
export class Steps {
  private readonly keys = new Set<string>();

  constructor(
    private readonly execution: Execution,
    private readonly replay: Replay,
    private readonly artifacts: Artifacts,
    /** False for a skill that declares `effects: 'none'`. */
    private readonly mayHaveEffects: boolean,
  ) {}

  claim(key: string): void {
    const { replay } = this;
    if (this.keys.has(key) || (replay.isInUndo && replay.isRecordedElsewhere(key)))
      throw new TaskFailure(`Two steps have the key "${key}"`, { code: 'duplicate_step' });
    if (isUndoKey(key) && !replay.isInUndo)
      throw new TaskFailure(`The key "${key}" is kept for the undo of a step`, { code: 'duplicate_step' });
    this.keys.add(key);
  }

  async take(key: string, work: () => unknown, options: StepOptions = {}): Promise<unknown> {
    const { execution, replay, artifacts } = this;
    this.claim(key);
    replay.guard.pass(key);
    const recorded = replay.nextTry(key);
    if (recorded) {
      artifacts.unnamed = Math.max(artifacts.unnamed, recorded.entry.unnamed ?? 0);
      await replay.turnOf(recorded);
    }
    const { entry, thrown } = recorded ? { entry: recorded.entry } : await this.takeAnew(key, work, options);
    replay.guard.passWithin(key);
    if (entry.type === 'step') return copyJson(entry.value);

    // The skill may try the step again.
    this.keys.delete(key);
    replay.throwing(key, recorded?.position);
    const error = restoreError(entry.error);
    execution.failedStep = { key, error, original: recorded ? error : thrown };
    throw error;
  }

  /** Takes one try at an undo, as a step of its own, and gives what it threw, if anything. */
  async undo(key: string, work: () => unknown): Promise<{ thrown: unknown } | undefined> {
    const { execution, replay } = this;
    const discarding = async (): Promise<void> => {
      await work();
    };
    const { entry, thrown } = await execution.act(
      () => this.perform({ key, startedAt: now() }, () => replay.enclose(key, discarding)),
      key,
    );
    return entry.type === 'step-failed' ? { thrown } : undefined;
  }

  private takeAnew(
    key: string,
    work: () => unknown,
    options: StepOptions,
  ): Promise<{ entry: Outcome; thrown?: unknown }> {
    const { execution, replay } = this;
    if (replay.isPastEnd) return halt();
    const waits = options.effects !== 'none' || options.undo !== undefined;
    const step: StepIdentity = { key, within: replay.within, effect: (waits && this.mayHaveEffects) || undefined };
    if (options.undo) step.undo = true;
    replay.advance();
    const recordAnew = async () => {
      step.startedAt = now();
      if (step.undo) execution.write({ type: 'step-started', ...step });
      // An effect may rest on a result that was not waited for.
      if (waits) await execution.committed().then(() => execution.leaseHeld());
      const outcome = await this.perform(step, () => replay.enclose(key, work));
      await replay.order.written(waits ? execution.committed() : execution.paced());
      return outcome;
    };
    const cleared = step.effect && replay.clearance(key);
    return cleared ? cleared.then(() => execution.act(recordAnew, key)) : execution.act(recordAnew, key);
  }

  private async perform(step: StepIdentity, work: () => unknown): Promise<{ entry: Outcome; thrown?: unknown }> {
    const { execution, artifacts } = this;
    const before = artifacts.unnamed;
    const unnamed = () => (artifacts.unnamed > before ? artifacts.unnamed : undefined);
    let settled = false;
    if (step.effect && !step.undo) afterMicrotasks(() => settled || execution.write({ type: 'step-started', ...step }));
    try {
      const working = Promise.resolve(work());
      if (step.undo) (execution.undoableWork ??= []).push(working);
      const value = await working;
      // A step that ends just after its execution is still worth recording.
      return { entry: execution.write({ type: 'step', ...step, at: now(), value, unnamed: unnamed() }) };
    } catch (thrown) {
      // The end of the execution aborts the task's signal, and that is no failure of the step.
      if (execution.ended) return halt();
      return {
        entry: execution.write({
          type: 'step-failed',
          ...step,
          at: now(),
          error: storeError(thrown),
          unnamed: unnamed(),
        }),
        thrown,
      };
    } finally {
      settled = true;
    }
  }
}
