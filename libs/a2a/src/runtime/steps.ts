import { TaskFailure } from '../agent/failures.js';
import type { StepOptions } from '../agent/task-context.js';
import type { Artifacts } from './artifacts.js';
import type { Run } from './run.js';

/** The steps of one run. One that an earlier run recorded gives its result, and is not taken again. */
export class Steps {
  private readonly keys = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly artifacts: Artifacts,
  ) {}

  claim(key: string): void {
    if (this.keys.has(key)) throw new TaskFailure(`Two steps have the key "${key}"`, { code: 'duplicate_step' });
    this.keys.add(key);
  }

  async take<Result>(key: string, work: () => Result | Promise<Result>, options: StepOptions = {}): Promise<Result> {
    const { run, artifacts } = this;
    this.claim(key);
    if (run.record.steps.has(key)) {
      artifacts.unnamed = Math.max(artifacts.unnamed, run.record.unnamedAfter.get(key) ?? 0);
      return structuredClone(run.record.steps.get(key)) as Result;
    }
    try {
      const hasEffects = options.effects !== 'none';
      // An effect may rest on a result that was not waited for.
      if (hasEffects) await run.committed();
      return structuredClone(await run.act(() => this.record(key, work, hasEffects))) as Result;
    } catch (error) {
      // Nothing was recorded, so the skill may try the step again.
      this.keys.delete(key);
      run.failedStep = { key, error };
      throw error;
    }
  }

  private async record(key: string, work: () => unknown, waits: boolean): Promise<unknown> {
    const before = this.artifacts.unnamed;
    const value = await work();
    const { unnamed } = this.artifacts;
    // A step that ends just after its run is still worth recording.
    const stored = this.run.write({ type: 'step', key, value, unnamed: unnamed > before ? unnamed : undefined });
    await (waits ? this.run.committed() : this.run.paced());
    return stored.value;
  }
}
