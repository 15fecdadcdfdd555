import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Settings } from '#config';
import { type Lease, type LeasedTask, LeaseRepository, PeriodicJob } from '#persistence';
import { isTerminal } from '#protocol';
import type { Execution } from '../execution/execution.js';
import { Feed } from '../log/feed.js';
import { Watchdog } from './watchdog.js';

/** The executions of this replica, and the one heartbeat that keeps their leases and notices when one is lost. */
@Injectable()
export class Leases implements OnApplicationBootstrap {
  readonly replica = `${hostname()}/${randomBytes(4).toString('hex')}`;
  private leaseCount = 0;
  /**
   * The newest is last, behind any that lost the task and are still ending. Each list is emptied in place: the tables
   * that a busy Map outgrows linger until a full collection, and would keep every execution in them alive with all it holds.
   */
  private readonly byTask = new Map<string, Execution[]>();
  private readonly heartbeat: PeriodicJob;
  private readonly check = new PeriodicJob('Checking changed tasks', 60_000, () => this.checkDoubted());
  private readonly doubted = new Set<Execution>();
  private readonly unwanted = new Set<LeasedTask & { worker?: string }>();

  constructor(
    private readonly leases: LeaseRepository,
    private readonly watchdog: Watchdog,
    feed: Feed,
    private readonly settings: Settings,
  ) {
    this.heartbeat = new PeriodicJob('Renewing leases', settings.LEASE / 5, () => this.beat());
    // Another replica writes to a running task only to cancel it or to take it over.
    feed.changes.on('elsewhere', (taskId) => this.doubt(this.executionOf(taskId)));
  }

  get executions(): Execution[] {
    return [...this.byTask.values()].flat();
  }

  onApplicationBootstrap(): void {
    this.heartbeat.start();
    this.check.start();
  }

  /** Every lease has its own worker id, so that giving back one whose commit was in doubt cannot hit a later one. */
  newLease(): Lease {
    return { worker: `${this.replica}/${++this.leaseCount}`, leaseMs: this.settings.LEASE };
  }

  add(execution: Execution): void {
    this.watchdog.watch(this.replica);
    const executions = this.byTask.get(execution.id);
    executions?.at(-1)?.end('lost');
    if (executions) executions.push(execution);
    else this.byTask.set(execution.id, [execution]);
  }

  remove(execution: Execution): void {
    const executions = this.byTask.get(execution.id)!;
    executions.splice(executions.indexOf(execution), 1);
    if (executions.length === 0) this.byTask.delete(execution.id);
  }

  executionOf(taskId: string): Execution | undefined {
    return this.byTask.get(taskId)?.at(-1);
  }

  /** The tasks that run here although their leases may have expired, because renewals are failing. */
  get overdue(): string[] {
    const since = performance.now() - this.settings.LEASE / 2;
    return this.executions.filter((execution) => !execution.ended && execution.leasedAt < since).map(({ id }) => id);
  }

  /** Returns to the queue, as soon as the database answers, a task that this replica may hold but has not started. */
  giveBack(held: LeasedTask & { worker?: string }): void {
    this.unwanted.add(held);
  }

  async stop(): Promise<void> {
    this.heartbeat.wake();
    await Promise.all([this.heartbeat.stop(), this.check.stop()]);
    this.watchdog.close();
  }

  private async beat(): Promise<void> {
    if (this.byTask.size === 0) this.watchdog.idle();
    for (const held of this.unwanted) {
      await this.leases.handOver(held);
      this.unwanted.delete(held);
    }
    // Most executions are over before their first renewal is due.
    const due = this.executions.filter(
      (execution) => performance.now() - execution.leasedAt > this.settings.LEASE / 20,
    );
    // One locked row must not hold up all the others.
    for (const execution of await this.renew(due, 'skip')) this.doubt(execution);
    this.watchdog.beat();
  }

  private doubt(execution: Execution | undefined): void {
    if (!execution) return;
    this.doubted.add(execution);
    this.check.wake();
  }

  private async checkDoubted(): Promise<void> {
    const executions = [...this.doubted];
    this.doubted.clear();
    // The wait keeps every row that it has got locked, so it is only for those that need it.
    const unsure = await this.renew(executions, 'skip');
    // An execution that has ended gives up its lease with its own last commit, whose reply may still be on its way.
    for (const execution of await this.renew(unsure, 'wait')) if (!execution.ended) execution.end('lost');
  }

  /** Returns those that it could not renew, or whose task has ended. */
  private async renew(executions: Execution[], lockedRows: 'wait' | 'skip'): Promise<Execution[]> {
    if (executions.length === 0) return [];
    const askedAt = performance.now();
    const held = executions.map(({ id, fence }) => ({ id, fence }));
    const states = await this.leases.renew(held, this.settings.LEASE, lockedRows);
    return executions.filter((execution) => {
      const state = states.get(execution.id);
      if (state === undefined || (isTerminal(state) && !execution.undoing)) return true;
      execution.renewed(askedAt);
      return false;
    });
  }
}
