import { isUnavailable, type LogRepository } from '#persistence';
import { decode, type LoggedEntry } from './task-record.js';

const BUFFER_SIZE = 1024 * 1024;

/**
 * A cursor over one task's log, which yields every entry once and in order. Entries committed in this process are
 * handed to it directly. It reads the others from the database, and so does a reader that falls behind, which is why
 * a slow one costs no memory.
 */
export class Follower implements AsyncIterable<LoggedEntry> {
  private buffer: LoggedEntry[] = [];
  private buffered = 0;
  private wake?: () => void;
  private closed = false;
  private failure?: Error;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly taskId: string,
    /** The last entry that is buffered or was yielded. */
    private newest: number,
    /** Whether the database may hold more. */
    private behind: boolean,
    private readonly logs: LogRepository,
    private readonly onClose: (follower: Follower) => void,
  ) {}

  offer(entries: LoggedEntry[]): void {
    if (this.buffered < BUFFER_SIZE) this.take(entries);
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
    this.onClose(this);
    this.wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<LoggedEntry> {
    try {
      for (;;) {
        if (this.closed && !this.failure) return;
        if (this.buffer.length > 0) {
          const entries = this.buffer;
          [this.buffer, this.buffered] = [[], 0];
          for (const logged of entries) yield logged;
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
      const page = await this.logs.page(this.taskId, this.newest);
      this.take(page.map(decode));
      this.behind ||= page.length > 0;
    } catch (error) {
      // The feed's poll notifies this follower once the database is back.
      if (!isUnavailable(error)) throw error;
    }
  }

  private take(entries: LoggedEntry[]): void {
    for (const logged of entries) {
      if (logged.seq !== this.newest + 1) continue;
      this.buffer.push(logged);
      this.buffered += logged.size;
      this.newest = logged.seq;
    }
  }
}
