import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { Settings } from '#config';
import { ANY_GROUP_SIZE, type DeadReplica, PeriodicJob, PresenceRepository, TakeoverRepository } from '#persistence';
import { RuntimeEvents } from '../log/runtime-events.js';
import { Absences } from './absences.js';
import { Leases } from './leases.js';
import { Queues } from './queues.js';

const POLL_MS = 1000;

/** Returns to the queue, as suspects, the tasks whose leases have expired and those of replicas that are dead. */
@Injectable()
export class Takeovers implements OnApplicationBootstrap, OnApplicationShutdown {
  readonly job: PeriodicJob;
  private readonly everyMs: number;
  private readonly absences = new Absences();
  private surveyedAt?: number;
  private outageEndedAt = -Infinity;
  /** When this replica last took its presence again. Unset until it has first held it. */
  private reconnectedAt?: number;
  private leave?: () => void;

  constructor(
    private readonly queues: Queues,
    private readonly repository: TakeoverRepository,
    private readonly presences: PresenceRepository,
    private readonly leases: Leases,
    private readonly events: RuntimeEvents,
    private readonly settings: Settings,
  ) {
    this.everyMs = Math.min(POLL_MS, settings.LEASE / 4);
    this.job = new PeriodicJob('Taking over tasks', this.everyMs, () => this.takeOver());
  }

  onApplicationBootstrap(): void {
    const presence = { replica: this.leases.replica, agents: this.queues.agents, leaseMs: this.settings.LEASE };
    this.leave = this.presences.hold(presence, () => {
      this.reconnectedAt = this.reconnectedAt === undefined ? -Infinity : performance.now();
    });
  }

  onApplicationShutdown(): void {
    this.leave?.();
  }

  private async takeOver(): Promise<void> {
    const { LEASE } = this.settings;
    const { agents } = this.queues;
    const { now, uptimeMs, anyExpired } = await this.repository.survey(agents);
    const seenAt = performance.now();
    const gapMs = seenAt - (this.surveyedAt ?? seenAt);
    this.surveyedAt = seenAt;
    if (gapMs > this.everyMs * 2) this.absences.forget();
    if (gapMs > LEASE / 2) this.outageEndedAt = seenAt;
    // Whatever kept this replica from the database may have kept the holders too. They get one lease to show up.
    if (seenAt - this.outageEndedAt <= LEASE) return;
    const expiredBy = anyExpired && uptimeMs > LEASE ? now : undefined;
    const dead = await this.findDead();
    if (!expiredBy && dead.length === 0) return;
    for (const task of await this.repository.requeueExpired(agents, expiredBy, LEASE, this.leases.overdue, dead)) {
      this.events.emit('takenOver', task, task.groupSize < ANY_GROUP_SIZE);
      this.queues.announce(task.agent);
    }
  }

  private async findDead(): Promise<DeadReplica[]> {
    const absent = await this.presences.findAbsent(this.queues.agents);
    // Whatever closed this replica's connection may have closed the others' too.
    const wasCutOff =
      absent.some(({ replica }) => replica === this.leases.replica) ||
      performance.now() - (this.reconnectedAt ?? -Infinity) <= this.settings.LEASE;
    const { dead, nextInMs } = this.absences.judge(wasCutOff ? [] : absent, absent[0]?.now.getTime() ?? 0);
    this.job.wakeIn(nextInMs);
    return dead;
  }
}
