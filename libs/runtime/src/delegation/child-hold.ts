import type { StreamResponse } from '#protocol';
import type { Hold } from '../execution/suspension.js';
import type { Attempt } from '../log/entries.js';
import type { Child } from './child.js';
import type { Parent } from './parent.js';

/** A child that has been silent for this long is slow. */
const SLOW_MS = 30_000;
/** The same, while other tasks are queued for the parent's slot. */
const SLOW_WHEN_WANTED_MS = 250;
const FOREIGN_POLL = { shortestMs: 1000, longestMs: 300_000 };

/** The hold of a branch that waits for this child. A Rookery child wakes its parent, and a foreign one is polled. */
export function holdOn(attempt: Attempt, child: Child, blocks: readonly string[]): Hold {
  const hold = { blocks, waitingFor: child.waitingFor };
  if (!attempt.foreign) return { ...hold, child: child.awaited };
  const pollMs = (Date.now() - Date.parse(attempt.startedAt)) / 10;
  return { ...hold, wakeAt: Date.now() + Math.min(Math.max(pollMs, FOREIGN_POLL.shortestMs), FOREIGN_POLL.longestMs) };
}

/** Lets a parent park while one attempt's child waits, is slow, or needs the parent's slot. */
export class ChildHold {
  private child?: Child;
  private lift?: () => void;
  private regainSlot?: () => Promise<void>;
  private timer?: NodeJS.Timeout;
  private silentSince: number;

  constructor(
    private readonly parent: Parent,
    private readonly attempt: Attempt,
    private readonly blocks: readonly string[],
    /** Whether mere slowness may park the parent now. Unset, it never may. */
    private readonly parksWhenSlow?: () => boolean,
  ) {
    this.silentSince = attempt.foreign ? Date.parse(attempt.startedAt) : Date.now();
  }

  observe(child: Child, event: StreamResponse): void {
    const { execution, suspension } = this.parent;
    this.child = child;
    this.lift?.();
    this.lift = undefined;
    if (!child.taskId || child.needsParent) return;
    if (!('task' in event)) this.silentSince = Date.now();

    const needsSlot = child.state === 'submitted' && this.attempt.agent === execution.record.row.agent;
    if (needsSlot && !suspension.mayPark) this.regainSlot ??= suspension.slot.lend();
    if (needsSlot || child.waitingFor.length > 0) return this.hold();
    if (execution.record.question === undefined && 'statusUpdate' in event) execution.showWorking();
    if (this.parksWhenSlow && suspension.mayPark)
      this.timer ??= setInterval(() => this.holdIfSlow(), SLOW_WHEN_WANTED_MS);
  }

  /** Resolves when the parent may go on. */
  async close(): Promise<void> {
    clearInterval(this.timer);
    this.lift?.();
    if (!this.parent.execution.ended) await this.regainSlot?.();
  }

  private holdIfSlow(): void {
    const slowMs = this.parent.suspension.slot.isWanted ? SLOW_WHEN_WANTED_MS : SLOW_MS;
    if (!this.lift && Date.now() - this.silentSince >= slowMs && this.parksWhenSlow?.()) this.hold();
  }

  private hold(): void {
    this.lift = this.parent.suspension.hold(holdOn(this.attempt, this.child!, this.blocks));
  }
}
