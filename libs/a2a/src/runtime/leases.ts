import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Settings } from '#config';
import { type Held, type Lease, LeaseRepository, TaskRepository } from '#persistence';
import { Feed } from '../journal/feed.js';
import { isTerminal, type TaskState } from '../protocol/states.js';
import { Routine } from './routine.js';
import type { Run } from './run.js';

/** The runs of this replica, and the one heartbeat that keeps their leases and notices when one is lost. */
@Injectable()
export class Leases implements OnApplicationBootstrap {
  readonly lease: Lease;
  readonly runs = new Set<Run>();

  private readonly byTask = new Map<string, Run>();
  private readonly heartbeat: Routine;
  private readonly check = new Routine('Checking changed tasks', 60_000, () => this.checkSuspects());
  private readonly suspects = new Set<Run>();
  private readonly unwanted = new Set<Held>();

  constructor(
    private readonly leases: LeaseRepository,
    private readonly tasks: TaskRepository,
    feed: Feed,
    settings: Settings,
  ) {
    this.lease = { worker: `${hostname()}/${randomBytes(4).toString('hex')}`, leaseMs: settings.LEASE };
    this.heartbeat = new Routine('Renewing leases', settings.LEASE / 5, () => this.beat());
    feed.onRemoteChange = (taskId) => this.suspect(taskId);
  }

  onApplicationBootstrap(): void {
    this.heartbeat.start();
    this.check.start();
  }

  add(run: Run): void {
    this.byTask.get(run.id)?.end('lost');
    this.byTask.set(run.id, run);
    this.runs.add(run);
  }

  remove(run: Run): void {
    this.runs.delete(run);
    if (this.byTask.get(run.id) === run) this.byTask.delete(run.id);
  }

  runOf(taskId: string): Run | undefined {
    return this.byTask.get(taskId);
  }

  /** Returns to the queue, as soon as the database answers, a task that this replica may hold but has not started. */
  giveBack(held: Held): void {
    this.unwanted.add(held);
  }

  async stop(): Promise<void> {
    this.heartbeat.wake();
    await Promise.all([this.heartbeat.stop(), this.check.stop()]);
  }

  private async beat(): Promise<void> {
    for (const held of this.unwanted) {
      await this.leases.handOver(held, this.lease.worker);
      this.unwanted.delete(held);
    }
    const now = performance.now();
    // Most runs are over before their first renewal is due.
    const due = [...this.runs].filter((run) => now - run.leasedAt > this.lease.leaseMs / 10);
    if (due.length === 0) return;
    const states = await this.leases.renew(
      due.map(({ id, number }) => ({ id, run: number })),
      this.lease.leaseMs,
    );
    for (const run of due) {
      const state = states.get(run.id) as TaskState | undefined;
      if (state !== undefined && !isTerminal(state)) run.renewed(now);
      else this.lose(run);
    }
  }

  private suspect(taskId: string): void {
    const run = this.byTask.get(taskId);
    if (!run) return;
    this.suspects.add(run);
    this.check.wake();
  }

  /** Another replica wrote to these tasks, which it does only to cancel one or to take it over. */
  private async checkSuspects(): Promise<void> {
    const runs = [...this.suspects];
    this.suspects.clear();
    if (runs.length === 0) return;
    const heads = new Map((await this.tasks.heads(runs.map(({ id }) => id))).map((head) => [head.id, head]));
    for (const run of runs) {
      const head = heads.get(run.id);
      if (head?.run !== run.number || isTerminal(head.state as TaskState)) this.lose(run);
    }
  }

  /** A run that has ended gives up its lease with its own last commit, whose reply may still be on its way. */
  private lose(run: Run): void {
    if (!run.ended) run.end('lost');
  }
}
