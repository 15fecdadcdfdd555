import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Logger } from '@nestjs/common';

interface Source<Raw, Value> {
  /** What is copied, for the log. */
  name: string;
  /** May give `undefined` for "unchanged". */
  load(): Promise<Raw | undefined>;
  /** Runs only when what was loaded has changed. */
  build(raw: Raw): Value;
  /** Subscribes to news of a change, and returns the function that unsubscribes. */
  listen?(onChange: () => void): () => void;
  everyMs: number;
  /** The least time between two loads, where anyone can cause one. */
  spacingMs?: number;
}

/** A local copy of something remote. It stays the same object until that changes, and outlasts an outage. */
export class Refreshed<Raw, Value> {
  current?: Value;
  /** Whether the latest load failed. */
  failing = false;

  private raw?: Raw;
  private running: Promise<void> = Promise.resolve();
  private next?: Promise<void>;
  private loadedAt = -Infinity;
  private timer?: NodeJS.Timeout;
  private unlisten?: () => void;
  private stopped = false;

  constructor(private readonly source: Source<Raw, Value>) {}

  start(): Promise<void> {
    this.timer = setInterval(() => void this.refresh(), this.source.everyMs).unref();
    this.unlisten = this.source.listen?.(() => void this.refresh());
    return this.refresh();
  }

  /** Ends the polling and listening. `refresh` still loads, for tasks that finish during a shutdown. */
  stop(): Promise<void> {
    this.stopped = true;
    clearInterval(this.timer);
    this.unlisten?.();
    return this.running;
  }

  /** Resolves after a load that began after this call. Callers share it, and it never rejects. */
  refresh(): Promise<void> {
    return (this.next ??= this.running.then(async () => {
      const pause = this.loadedAt + (this.source.spacingMs ?? 0) - performance.now();
      if (pause > 0) await sleep(pause);
      this.next = undefined;
      this.loadedAt = performance.now();
      await (this.running = this.load());
    }));
  }

  private async load(): Promise<void> {
    try {
      const raw = (await this.source.load()) ?? this.raw;
      if (!isDeepStrictEqual(raw, this.raw)) this.current = this.source.build(raw!);
      this.raw = raw;
      this.failing = false;
    } catch (error) {
      if (!this.failing && !this.stopped)
        new Logger(Refreshed.name).warn(`${this.source.name} could not be read: ${String(error)}`);
      this.failing = true;
    }
  }
}
