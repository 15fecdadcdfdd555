import { TaskFailure } from '#agent';
import { hasEffects } from '../log/effects-summary.js';
import type { TaskRecord } from '../log/task-record.js';
import type { Execution } from './execution.js';

/** How a step or call names the stream that it is within. */
export const streamKey = (artifactId: string): string => `stream:${artifactId}`;

/**
 * Keeps changed code from repeating an effect under a new key. No new effect begins until the execution has passed every
 * effect that earlier executions recorded, and an execution that stops short of one fails.
 */
export class EffectGuard {
  /** The step or stream that each recorded step or call was taken within. */
  private readonly parents = new Map<string, string | undefined>();
  /** The values of `parents`. */
  private readonly enclosing: Set<string | undefined>;
  private readonly unpassed = new Set<string>();
  /** The steps and streams that are held up by a new effect within them. */
  private readonly heldUp = new Set<string>();
  private waiting?: { cleared: Promise<void>; clear: () => void; timer: NodeJS.Timeout };

  constructor(
    private readonly execution: Execution,
    /** Parallel branches may be slow to reach their recorded effects. The execution fails once it has been idle this long. */
    private readonly patienceMs: number,
  ) {
    for (const entry of execution.record.replayEntries) {
      if (entry.type === 'answer' || entry.type === 'caught' || entry.type === 'wait' || entry.type === 'resolved')
        continue;
      const { key, within } = entry.type === 'call' ? entry.call : entry;
      this.parents.set(key, within);
      if (entry.type === 'call' ? hasEffects(entry.call) : entry.effect) this.unpassed.add(key);
    }
    // A step that was cut off is known by the steps within it, and is taken again under its own key.
    this.enclosing = new Set(this.parents.values());
    for (const within of this.enclosing) {
      if (within !== undefined && !this.parents.has(within)) this.parents.set(within, undefined);
    }
  }

  /** Whether any step or call was recorded within this step or stream. */
  encloses(key: string): boolean {
    return this.enclosing.has(key);
  }

  /** The execution has reached this step or call. */
  pass(key: string): void {
    if (!this.unpassed.delete(key) || !this.waiting) return;
    if (this.unpassed.size > 0) return void this.waiting.timer.refresh();
    clearTimeout(this.waiting.timer);
    this.waiting.clear();
  }

  /** This step or stream is over, so the execution will not reach what was recorded within it. */
  passWithin(parent: string): void {
    if (!this.enclosing.has(parent)) return;
    for (const [key, within] of this.parents) {
      if (within !== parent) continue;
      this.pass(key);
      this.passWithin(key);
    }
  }

  /** Resolves when the effect with this key may begin. */
  clearance(key: string, enclosingKeys: readonly string[]): Promise<void> | undefined {
    if (this.unpassed.size === 0 || this.parents.has(key)) return undefined;
    for (const enclosing of enclosingKeys) this.heldUp.add(enclosing);
    if (!this.waiting) {
      let clear!: () => void;
      const cleared = new Promise<void>((resolve) => (clear = resolve));
      this.waiting = { cleared, clear, timer: setTimeout(() => this.giveUp(key), this.patienceMs).unref() };
    }
    return this.waiting.cleared;
  }

  private giveUp(reached: string): void {
    if (this.execution.ended) return;
    if (this.execution.isActingBeside(this.heldUp)) return void this.waiting?.timer.refresh();
    const [missed] = this.unpassed;
    this.execution.fail(changeFailure(this.execution.record, reached, missed!));
  }
}

function changeFailure({ calls }: TaskRecord, reached: string, missed: string): TaskFailure {
  const skill = calls.get(missed)?.skill;
  if (skill !== undefined && [reached, missed].every((key) => key.startsWith(`${skill}#`))) {
    const reason = `The input for ${skill} differs from the one in this task's earlier run. Compute it in task.step, or give the call a key`;
    return new TaskFailure(reason, { code: 'input_changed', step: reached });
  }
  const reason =
    `The skill reached the new step "${reached}" without passing "${missed}", which an earlier run recorded. ` +
    'Its code has changed, so it was stopped before acting. Retry the task on code that has that step';
  return new TaskFailure(reason, { code: 'code_changed', step: missed });
}
