import { setTimeout as sleep } from 'node:timers/promises';

interface Source<Raw, Value> {
  load(): Promise<Raw>;
  /** Runs only when what was loaded has changed. */
  build(raw: Raw): Value;
  onError(error: unknown): void;
  everyMs: number;
  /** The least time between two loads. Anyone can cause one, by presenting an unknown key. */
  spacingMs: number;
}

/** A local copy of something remote. It stays the same object until that changes, and outlasts an outage. */
export class Refreshed<Raw, Value> {
  current?: Value;
  /** Whether the latest load failed. */
  failing = false;

  private fingerprint?: string;
  private running: Promise<void> = Promise.resolve();
  private next?: Promise<void>;
  private loadedAt = -Infinity;
  private timer?: NodeJS.Timeout;
  private stopped = false;

  constructor(private readonly source: Source<Raw, Value>) {}

  start(): Promise<void> {
    this.timer = setInterval(() => void this.refresh(), this.source.everyMs).unref();
    return this.refresh();
  }

  stop(): void {
    this.stopped = true;
    clearInterval(this.timer);
  }

  /** Resolves after a load that began after this call. Callers share it, and it never rejects. */
  refresh(): Promise<void> {
    return (this.next ??= this.running.then(async () => {
      await sleep(Math.max(0, this.loadedAt + this.source.spacingMs - performance.now()));
      this.next = undefined;
      this.loadedAt = performance.now();
      if (!this.stopped) await (this.running = this.load());
    }));
  }

  private async load(): Promise<void> {
    try {
      const raw = await this.source.load();
      const fingerprint = JSON.stringify(raw);
      if (fingerprint !== this.fingerprint) this.current = this.source.build(raw);
      this.fingerprint = fingerprint;
      this.failing = false;
    } catch (error) {
      if (!this.failing && !this.stopped) this.source.onError(error);
      this.failing = true;
    }
  }
}
