import { Injectable } from '@nestjs/common';
import { PeriodicJob, WaitRepository } from '#persistence';
import { Queues } from './queues.js';

const POLL_MS = 500;
const WAKE_BATCH = 1000;

/** Queues the parked tasks that are due, or that something has woken. */
@Injectable()
export class Timers {
  readonly job = new PeriodicJob('Waking parked tasks', POLL_MS, () => this.wakeParked());

  constructor(
    private readonly queues: Queues,
    private readonly waits: WaitRepository,
  ) {}

  private async wakeParked(): Promise<void> {
    const { woken, nextInMs } = await this.waits.wake(this.queues.agents, WAKE_BATCH);
    if (woken > 0) this.queues.onClaimable();
    this.job.wakeIn(woken >= WAKE_BATCH ? 0 : (nextInMs ?? Infinity));
  }
}
