import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { ANY_GROUP_SIZE, PeriodicJob, TakeoverRepository } from '#persistence';
import { RuntimeEvents } from '../log/runtime-events.js';
import { Leases } from './leases.js';
import { Queues } from './queues.js';

const POLL_MS = 1000;

/** Returns to the queue, as suspects, the tasks whose leases have expired. */
@Injectable()
export class Takeovers {
  readonly job: PeriodicJob;
  private surveyedAt?: number;
  private outageEndedAt = -Infinity;

  constructor(
    private readonly queues: Queues,
    private readonly repository: TakeoverRepository,
    private readonly leases: Leases,
    private readonly events: RuntimeEvents,
    private readonly settings: Settings,
  ) {
    this.job = new PeriodicJob('Taking over tasks', Math.min(POLL_MS, settings.LEASE / 4), () => this.takeOver());
  }

  private async takeOver(): Promise<void> {
    const { LEASE } = this.settings;
    const { agents } = this.queues;
    const { now, uptimeMs, anyExpired } = await this.repository.survey(agents);
    const seenAt = performance.now();
    if (seenAt - (this.surveyedAt ?? seenAt) > LEASE / 2) this.outageEndedAt = seenAt;
    this.surveyedAt = seenAt;
    // Whatever kept this replica from the database may have kept the holders too. They get one lease to show up.
    if (!anyExpired || Math.min(seenAt - this.outageEndedAt, uptimeMs) <= LEASE) return;
    for (const task of await this.repository.requeueExpired(agents, now, LEASE, this.leases.overdue)) {
      this.events.emit('takenOver', task, task.groupSize < ANY_GROUP_SIZE);
      this.queues.announce(task.agent);
    }
  }
}
