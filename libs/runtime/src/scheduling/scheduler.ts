import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Settings } from '#config';
import { Database, type Lease, type PeriodicJob, type TaskRow } from '#persistence';
import { unavailable } from '#protocol';
import { Feed } from '../log/feed.js';
import { Claims } from './claims.js';
import { Leases } from './leases.js';
import { Queues } from './queues.js';
import { Takeovers } from './takeovers.js';
import { Timers } from './timers.js';

/** How long a stopping replica waits for its last commits. */
const LAST_COMMITS_MS = 3000;

const DATABASE_BEHIND = unavailable('The database is not keeping up');
const QUEUE_FULL = unavailable("The agent's queue is full");

/** Decides where a turn runs: here and at once, or from the queue in PostgreSQL on whichever replica has room. */
@Injectable()
export class Scheduler implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly jobs: PeriodicJob[];
  private unlisten: (() => void)[] = [];
  private drained?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly queues: Queues,
    private readonly claims: Claims,
    private readonly timers: Timers,
    private readonly leases: Leases,
    private readonly feed: Feed,
    private readonly settings: Settings,
    takeovers: Takeovers,
  ) {
    this.jobs = [claims.job, timers.job, takeovers.job];
  }

  get draining(): boolean {
    return this.drained !== undefined;
  }

  onApplicationBootstrap(): void {
    this.unlisten = this.queues.agents.flatMap((name) => [
      this.database.listen(`queue:${name}`, () => this.claims.job.wake()),
      this.database.listen(`wakeups:${name}`, () => this.timers.job.wake()),
    ]);
    for (const job of this.jobs) job.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.drain();
  }

  /** Reserves a slot for a new turn, and gives the lease to commit with it. Without one, the turn is to be queued. */
  admit(task: TaskRow, runsHere: boolean): Lease | undefined {
    const queue = this.queues.of(task.agent);
    if (this.database.commits.saturated) throw DATABASE_BEHIND;
    if (runsHere && !this.draining && queue.mayStart(task)) {
      queue.slots.take(task);
      return this.leases.newLease();
    }
    if (!queue.enqueue(task, runsHere)) throw QUEUE_FULL;
    return undefined;
  }

  /** Takes no more work, lets the executions finish for `DRAIN_TIMEOUT`, and hands over what is left. */
  drain(): Promise<void> {
    return (this.drained ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    for (const unlisten of this.unlisten) unlisten();
    await Promise.all(this.jobs.map((job) => job.stop()));
    await this.idle(this.settings.DRAIN_TIMEOUT);
    for (const execution of this.leases.executions) execution.end('handover');
    await this.idle(LAST_COMMITS_MS);
    for (const execution of this.leases.executions) execution.end('lost');
    await Promise.all([this.leases.stop(), this.feed.close()]);
  }

  /** Waits until no slot is in use, which includes the turns whose first commit is still in flight. */
  private async idle(limitMs: number): Promise<void> {
    const until = performance.now() + limitMs;
    while (this.queues.all.some(({ slots }) => slots.inUse) && performance.now() < until) await sleep(20);
  }
}
