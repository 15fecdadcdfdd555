import { type Reservation, weighJson } from '#capacity';
import { isUnavailable, type StoredEntry } from '#persistence';
import { decode, type LoggedEntry } from './task-record.js';

const BUFFER_SIZE = 1024 * 1024;
/** So much is covered by what its request was charged. */
const FREE_WEIGHT = 4 * 1024;
/** An entry is held parsed, as text and as bytes until the client has taken it. */
const COPIES = 3;

/**
 * A cursor over one task's log, which yields every entry once and in order. Entries committed in this process are
 * handed to it directly. It reads the others from the database, and so does a reader that falls behind, which is why
 * a slow one costs no memory.
 */
export class Follower implements AsyncIterable<LoggedEntry> {
  private buffer: LoggedEntry[] = [];
  private buffered = 0;
  /** The weight of the entries that are buffered or being yielded. */
  private held = 0;
  /** The weight of the next entry, if there was no memory for it. */
  private awaited = 0;
  private wake?: () => void;
  private closed = false;
  private failure?: Error;
  private timer?: NodeJS.Timeout;

  constructor(
    /** The last entry that is buffered or was yielded. */
    private newest: number,
    /** Whether the database may hold more. */
    private behind: boolean,
    private readonly pageAfter: (seq: number) => Promise<StoredEntry[]>,
    private readonly memory: Reservation,
    private readonly onClose: (follower: Follower) => void,
  ) {}

  offer(entries: LoggedEntry[]): void {
    if (this.buffered < BUFFER_SIZE) {
      for (const logged of entries) if (logged.seq === this.newest + 1 && this.hold(logged.weight)) this.take(logged);
    }
    this.notifyHead(entries.at(-1)?.seq);
  }

  /** Says that the log has reached `head`, or just that it has grown. */
  notifyHead(head = Infinity): void {
    if (head > this.newest) this.behind = true;
    this.wake?.();
  }

  /** Runs `check` at intervals until the follower is closed. */
  every(ms: number, check: () => unknown): this {
    if (!this.closed) this.timer = setInterval(check, ms).unref();
    return this;
  }

  /** With a failure, the reader gets what is buffered and then that error. */
  close(failure?: Error): void {
    if (this.closed) return;
    this.closed = true;
    this.failure = failure;
    clearInterval(this.timer);
    this.memory.release();
    this.onClose(this);
    this.wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<LoggedEntry> {
    try {
      for (;;) {
        if (this.closed && !this.failure) return;
        if (this.buffer.length > 0) {
          const weight = this.buffered;
          this.buffered = 0;
          for (const logged of this.buffer.splice(0)) yield logged;
          this.free(weight);
          this.behind ||= this.awaited > 0;
        } else if (this.failure) {
          throw this.failure;
        } else if (this.behind) {
          await this.read();
        } else {
          await new Promise<void>((resolve) => (this.wake = resolve));
        }
      }
    } finally {
      this.close();
    }
  }

  private async read(): Promise<void> {
    this.behind = false;
    try {
      // Without memory it stops, and the feed's poll brings it here again.
      const { awaited } = this;
      if (!this.hold(awaited)) return;
      this.awaited = 0;
      const page = await this.pageAfter(this.newest).finally(() => this.free(awaited));
      for (const stored of page) {
        if (stored.seq !== this.newest + 1) continue;
        const weight = weighJson(stored.body);
        if (!this.hold(weight)) return;
        this.take(decode(stored, weight));
      }
      this.behind ||= page.length > 0;
    } catch (error) {
      // The feed's poll notifies this follower once the database is back.
      if (!isUnavailable(error)) throw error;
    }
  }

  private hold(weight: number): boolean {
    const more = costOf(this.held + weight) - this.memory.amount;
    const hasRoom = more <= 0 || this.memory.tryOverdraw(more, 'stream');
    if (hasRoom) this.held += weight;
    else this.awaited = weight;
    return hasRoom;
  }

  private free(weight: number): void {
    this.memory.shrinkTo(costOf((this.held -= weight)));
  }

  private take(logged: LoggedEntry): void {
    this.buffer.push(logged);
    this.buffered += logged.weight;
    this.newest = logged.seq;
  }
}

function costOf(weight: number): number {
  return Math.max(weight - FREE_WEIGHT, 0) * COPIES;
}
