import type { Slot } from '../execution/suspension.js';
import { Shares, type User } from './shares.js';

/** The queue, as slots see it. */
interface Demand {
  isQueued(): boolean;
  onFree(user: User): void;
}

/** How many more tasks of one agent this replica may run, and whose are running. */
export class Slots {
  readonly held: Shares;
  /** Executions that lent their slots and want one back. They go before any new task. */
  private readonly returning: { user: User; resume(): void }[] = [];

  constructor(
    capacity: number,
    /** An agent that declares its own `concurrency` relies on it, so nobody borrows past that. */
    private readonly isStrict: boolean,
    private readonly demand: Demand,
  ) {
    this.held = new Shares(capacity);
  }

  get free(): number {
    return this.held.limit - this.held.total;
  }

  get inUse(): boolean {
    return this.held.total > 0;
  }

  get areWanted(): boolean {
    return this.free <= 0 && this.demand.isQueued();
  }

  /** Whether others hold this user's share, so that it need not wait for their tasks to end. */
  mayBorrow(user: User): boolean {
    return !this.isStrict && this.held.mayBorrow(user);
  }

  hasRoomFor(user: User): boolean {
    return this.free > 0 || this.mayBorrow(user);
  }

  take(user: User): void {
    this.held.add(user, 1);
  }

  /** Returns a slot in which nothing ran. */
  putBack(user: User): void {
    this.held.add(user, -1);
    const next = this.free > 0 ? this.returning.shift() : undefined;
    if (!next) return;
    this.take(next.user);
    next.resume();
  }

  release(user: User): void {
    this.putBack(user);
    this.demand.onFree(user);
  }

  /** Resolves once a slot has been taken. */
  regain(user: User): Promise<void> {
    if (!this.hasRoomFor(user)) return new Promise((resume) => this.returning.push({ user, resume }));
    this.take(user);
    return Promise.resolve();
  }
}

/** The slot that was taken for one execution. */
export class TakenSlot implements Slot {
  private lenders = 0;
  private held: Promise<void> | boolean = true;

  constructor(
    private readonly slots: Slots,
    private readonly user: User,
  ) {}

  get isWanted(): boolean {
    return this.slots.areWanted;
  }

  lend(): () => Promise<void> {
    this.lenders++;
    this.release();
    return async () => {
      // Another call of the same execution may still need its child to run.
      if (--this.lenders === 0) await (this.held ||= this.slots.regain(this.user));
    };
  }

  release(): void {
    const { held } = this;
    this.held = false;
    if (held === true) this.slots.release(this.user);
    else if (held) void held.then(() => this.slots.release(this.user));
  }
}
