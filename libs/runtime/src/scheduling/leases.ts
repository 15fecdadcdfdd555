import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Settings } from '#config';
import { type Held, type Lease, LeaseRepository, Routine } from '#persistence';
import { isTerminal } from '#protocol';
import type { Run } from '../execution/execution.js';
import { Feed } from '../log/feed.js';

/** The runs of this replica, and the one heartbeat that keeps their leases and notices when one is lost. */
@Injectable()
export class Leases implements OnApplicationBootstrap {
  private readonly replica = `${hostname()}/${randomBytes(4).toString('hex')}`;
  private grants = 0;
  /**
   * The newest is last, behind any that lost the task and are still ending. Each list is emptied in place: the tables
   * that a busy Map outgrows linger until a full collection, and would keep every run in them alive with all it holds.
   */
  private readonly byTask = new Map<string, Run[]>();
  private readonly heartbeat: Routine;
  private readonly check = new Routine('Checking changed tasks', 60_000, () => this.checkSuspects());
  private readonly suspects = new Set<Run>();
  private readonly unwanted = new Set<Held & { worker?: string }>();

  constructor(
    private readonly leases: LeaseRepository,
    feed: Feed,
    private readonly settings: Settings,
  ) {
    this.heartbeat = new Routine('Renewing leases', settings.LEASE / 5, () => this.beat());
    // Another replica writes to a running task only to cancel it or to take it over.
    feed.changes.on('elsewhere', (taskId) => this.suspect(this.runOf(taskId)));
  }

  get runs(): Run[] {
    return [...this.byTask.values()].flat();
  }

  onApplicationBootstrap(): void {
    this.heartbeat.start();
    this.check.start();
  }

  /** Each is named apart, so that giving back one whose commit was in doubt cannot hit a later one. */
  grant(): Lease {
    return { worker: `${this.replica}/${++this.grants}`, leaseMs: this.settings.LEASE };
  }

  add(run: Run): void {
    const runs = this.byTask.get(run.id);
    runs?.at(-1)?.end('lost');
    if (runs) runs.push(run);
    else this.byTask.set(run.id, [run]);
  }

  remove(run: Run): void {
    const runs = this.byTask.get(run.id)!;
    runs.splice(runs.indexOf(run), 1);
    if (runs.length === 0) this.byTask.delete(run.id);
  }

  runOf(taskId: string): Run | undefined {
    return this.byTask.get(taskId)?.at(-1);
  }

  /** The tasks that run here although their leases may have expired, because renewals are failing. */
  get overdue(): string[] {
    const since = performance.now() - this.settings.LEASE / 2;
    return this.runs.filter((run) => !run.ended && run.leasedAt < since).map(({ id }) => id);
  }

  /** Returns to the queue, as soon as the database answers, a task that this replica may hold but has not started. */
  giveBack(held: Held & { worker?: string }): void {
    this.unwanted.add(held);
  }

  async stop(): Promise<void> {
    this.heartbeat.wake();
    await Promise.all([this.heartbeat.stop(), this.check.stop()]);
  }

  private async beat(): Promise<void> {
    for (const held of this.unwanted) {
      await this.leases.handOver(held);
      this.unwanted.delete(held);
    }
    // Most runs are over before their first renewal is due.
    const due = this.runs.filter((run) => performance.now() - run.leasedAt > this.settings.LEASE / 10);
    // One locked row must not hold up all the others.
    for (const run of await this.renew(due, 'skip')) this.suspect(run);
  }

  private suspect(run: Run | undefined): void {
    if (!run) return;
    this.suspects.add(run);
    this.check.wake();
  }

  private async checkSuspects(): Promise<void> {
    const runs = [...this.suspects];
    this.suspects.clear();
    // A run that has ended gives up its lease with its own last commit, whose reply may still be on its way.
    for (const run of await this.renew(runs, 'wait')) if (!run.ended) run.end('lost');
  }

  /** Returns those that it could not renew, or whose task has ended. */
  private async renew(runs: Run[], lockedRows: 'wait' | 'skip'): Promise<Run[]> {
    if (runs.length === 0) return [];
    const askedAt = performance.now();
    const held = runs.map(({ id, fence }) => ({ id, fence }));
    const states = await this.leases.renew(held, this.settings.LEASE, lockedRows);
    return runs.filter((run) => {
      const state = states.get(run.id);
      if (state === undefined || isTerminal(state)) return true;
      run.renewed(askedAt);
      return false;
    });
  }
}
