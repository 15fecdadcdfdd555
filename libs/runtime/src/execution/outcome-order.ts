interface Pending {
  position: number;
  ready: boolean;
  deliver: () => void;
}

/** Calls back once every promise that is already settled has had all its continuations run. */
export function afterMicrotasks(callback: () => void): void {
  queueMicrotask(() => process.nextTick(callback));
}

/**
 * Hands a skill the outcomes of its steps, calls and questions in the order of the log, each after the skill has
 * reacted to the one before. So a race has the same winner, and `Promise.all` the same error, in every execution.
 */
export class OutcomeOrder {
  private readonly pending: Pending[] = [];
  private scheduled = false;

  /** Resolves when it is the turn of the outcome at this position among the recorded ones. */
  recorded(position: number): Promise<void> {
    return new Promise((deliver) => {
      const before = this.pending.findLastIndex((other) => other.position <= position);
      this.pending.splice(before + 1, 0, { position, ready: true, deliver });
      this.schedule();
    });
  }

  /** The same for an outcome that has just been written. With `committed`, its turn also waits for that. */
  written(committed?: Promise<void>): Promise<void> | undefined {
    if (!committed && this.pending.length === 0 && !this.scheduled) return undefined;
    return new Promise((deliver) => {
      const outcome = { position: Infinity, ready: !committed, deliver };
      this.pending.push(outcome);
      if (!committed) return this.schedule();
      void committed.then(() => {
        outcome.ready = true;
        this.schedule();
      });
    });
  }

  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    afterMicrotasks(() => {
      this.scheduled = false;
      if (!this.pending[0]?.ready) return;
      const { position, deliver } = this.pending.shift()!;
      deliver();
      // A recorded outcome may lead the skill to the next recorded one, which no new outcome may pass.
      if (this.pending.length > 0 || position < Infinity) this.schedule();
    });
  }
}
