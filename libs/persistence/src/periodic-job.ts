import { Logger } from '@nestjs/common';
import { outsideTrace } from '#telemetry';
import { isUnavailable } from './unavailable.js';

/** Background work that repeats at an interval, never overlaps itself, and outlives a database outage. */
export class PeriodicJob {
  private static readonly logger = new Logger(PeriodicJob.name);
  private timer?: NodeJS.Timeout;
  private alarm?: NodeJS.Timeout;
  private running?: Promise<void>;
  private again = false;

  constructor(
    private readonly name: string,
    private readonly everyMs: number,
    private readonly work: () => Promise<void>,
  ) {}

  start(): void {
    this.timer ??= setInterval(() => this.wake(), this.everyMs).unref();
    this.wake();
  }

  /** Runs it now, or once more as soon as the round under way is over. */
  wake(): void {
    if (!this.timer) return;
    this.again = true;
    this.running ??= outsideTrace(() => this.repeat());
  }

  /** Runs it after this time, in place of any earlier such request. */
  wakeIn(delayMs: number): void {
    clearTimeout(this.alarm);
    if (this.timer && delayMs < this.everyMs) this.alarm = setTimeout(() => this.wake(), delayMs).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    this.again = false;
    await this.running;
  }

  private async repeat(): Promise<void> {
    while (this.again) {
      this.again = false;
      await this.work().catch((error: unknown) => {
        if (isUnavailable(error)) PeriodicJob.logger.debug(`${this.name} waits for the database`);
        else PeriodicJob.logger.error(`${this.name} failed`, (error as Error).stack);
      });
    }
    this.running = undefined;
  }
}
