import type { Slot } from '../execution/suspension.js';

/** How many more tasks of one agent this replica may run, and how many it believes to be queued. */
export class Slots {
  queued = 0;
  /** Queued too, but for a replica with other code. */
  unrunnable = 0;
  private used = 0;
  /** Executions that lent their slots and want one back. They go before any new task. */
  private readonly returning: (() => void)[] = [];

  constructor(
    private readonly capacity: number,
    private readonly onFree: () => void,
  ) {}

  get free(): number {
    return this.capacity - this.used;
  }

  get inUse(): boolean {
    return this.used > 0;
  }

  take(count = 1): void {
    this.used += count;
  }

  release(count = 1): void {
    for (const resume of this.returning.splice(0, count)) {
      count--;
      resume();
    }
    this.used -= count;
    if (count > 0 && this.queued > 0) this.onFree();
  }

  /** Resolves once a slot has been taken. */
  regain(): Promise<void> {
    if (this.free <= 0) return new Promise((resolve) => this.returning.push(resolve));
    this.take();
    return Promise.resolve();
  }
}

/** The slot that was taken for one execution. */
export class TakenSlot implements Slot {
  private lenders = 0;
  private held: Promise<void> | boolean = true;

  constructor(private readonly slots: Slots) {}

  get isWanted(): boolean {
    return this.slots.queued > 0 && this.slots.free <= 0;
  }

  lend(): () => Promise<void> {
    this.lenders++;
    this.release();
    return async () => {
      // Another call of the same execution may still need its child to run.
      if (--this.lenders === 0) await (this.held ||= this.slots.regain());
    };
  }

  release(): void {
    const { held } = this;
    this.held = false;
    if (held === true) this.slots.release();
    else if (held) void held.then(() => this.slots.release());
  }
}
