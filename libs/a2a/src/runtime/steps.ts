import { TaskFailure } from '../agent/failures.js';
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

  async take<Result>(key: string, work: () => Result | Promise<Result>): Promise<Result> {
    const { run, artifacts } = this;
    this.claim(key);
    if (!run.record.steps.has(key)) {
      await run
        .act(() => this.record(key, work))
        .catch((error: unknown) => {
          // Nothing was recorded, so the skill may try the step again.
          this.keys.delete(key);
          run.failedStep = { key, error };
          throw error;
        });
    }
    artifacts.unnamed = Math.max(artifacts.unnamed, run.record.unnamedAfter.get(key) ?? 0);
    return structuredClone(run.record.steps.get(key)) as Result;
  }

  private async record(key: string, work: () => unknown): Promise<void> {
    const before = this.artifacts.unnamed;
    const value = await work();
    const { unnamed } = this.artifacts;
    // A step that ends just after its run is still worth recording.
    this.run.write({ type: 'step', key, value, unnamed: unnamed > before ? unnamed : undefined });
    await this.run.committed();
  }
}
