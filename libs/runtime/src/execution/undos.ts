import { TaskFailure } from '#agent';
import type { Execution } from './execution.js';

type Undo = () => unknown;

const PREFIX = 'undo:';

/** The key under which the undo of a step or call is recorded, as a step. */
export const undoKey = (key: string): string => PREFIX + key;
export const isUndoKey = (key: string | undefined): boolean => key?.startsWith(PREFIX) ?? false;

/** The undos that a skill has given so far. They are code, so an undoing gets them by replaying the skill. */
export class Undos {
  private readonly given = new Map<string, Undo>();
  private awaited?: { key: string; resolve: (undo: Undo) => void };

  constructor(
    private readonly execution: Execution,
    private readonly mayRerun: boolean,
  ) {}

  /** @throws TaskFailure where a replay could not come by the undo. */
  add(key: string, enclosingKeys: readonly string[], undo: Undo): void {
    if (!this.mayRerun || enclosingKeys.some((enclosing) => !enclosing.startsWith('stream:'))) {
      const reason = `"${key}" cannot have an undo. That needs a skill whose effects are "keyed", and a step that is not within another`;
      throw new TaskFailure(reason, { code: 'cannot_undo' });
    }
    if (!this.execution.undoing) this.execution.log.undo = 'pending';
    this.given.set(key, undo);
    if (this.awaited?.key === key) this.awaited.resolve(undo);
  }

  /** @throws TaskFailure if the replay does not reach that step in time, or the undo does not end in time. */
  async run(key: string, limits: { replayPatienceMs: number; undoTimeoutMs: number }): Promise<void> {
    const undo =
      this.given.get(key) ??
      (await within(
        limits.replayPatienceMs,
        new Promise<Undo>((resolve) => (this.awaited = { key, resolve })),
        new TaskFailure(`The skill no longer has an undo for "${key}"`, { code: 'code_changed' }),
      ));
    const tooSlow = new TaskFailure(`The undo of "${key}" ran out of time`, { code: 'deadline_exceeded' });
    await within(limits.undoTimeoutMs, undo(), tooSlow);
  }
}

function within<Result>(limitMs: number, work: Result | Promise<Result>, failure: TaskFailure): Promise<Result> {
  let timer: NodeJS.Timeout;
  const limit = new Promise<never>((_, reject) => (timer = setTimeout(reject, limitMs, failure).unref()));
  return Promise.race([work, limit]).finally(() => clearTimeout(timer));
}
