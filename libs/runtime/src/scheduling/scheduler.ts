import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import type { SkillDefinition } from '#agent';
import { Settings } from '#config';
import {
  type Claimed,
  Database,
  type DueTasks,
  isUnavailable,
  type Lease,
  type LeasedTask,
  LeaseRepository,
  PeriodicJob,
  WaitRepository,
} from '#persistence';
import { isTerminal, unavailable } from '#protocol';
import { AgentCatalog } from '../agents/agent-catalog.js';
import type { HostedAgent } from '../agents/hosted-agent.js';
import { Execution } from '../execution/execution.js';
import { LOG_FORMAT } from '../log/entries.js';
import { Feed } from '../log/feed.js';
import { callerOfTask } from '../log/ownership.js';
import { RuntimeEvents } from '../log/runtime-events.js';
import { TaskLog } from '../log/task-log.js';
import { NewerLogFormat, type TaskRecord } from '../log/task-record.js';
import { type ExecutionStart, SkillRunner } from '../skills/skill-runner.js';
import { Cleanup } from './cleanup.js';
import { Leases } from './leases.js';
import { canRun, sortDue } from './runnable.js';
import { Slots, TakenSlot } from './slots.js';

const CLAIM_POLL_MS = 1000;
const CLAIM_BATCH = 100;
const WAKE_BATCH = 1000;
/** How long a stopping replica waits for its last commits. */
const LAST_COMMITS_MS = 3000;

const DATABASE_BEHIND = unavailable('The database is not keeping up');
const QUEUE_FULL = unavailable("The agent's queue is full");

const ignore = (): void => {};

/** Decides where and when a task runs: here and at once, or from the queue in PostgreSQL on whichever replica has room. */
@Injectable()
export class Scheduler implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(Scheduler.name);
  private readonly slots: Map<string, Slots>;
  private readonly claims: PeriodicJob;
  private readonly timers = new PeriodicJob('Waking parked tasks', CLAIM_POLL_MS / 2, () => this.wakeParked());
  private readonly announcing = new Set<string>();
  private unlisten: (() => void)[] = [];
  private surveyedAt?: number;
  private outageEndedAt = -Infinity;
  private drained?: Promise<void>;

  constructor(
    private readonly catalog: AgentCatalog,
    private readonly database: Database,
    private readonly queue: LeaseRepository,
    private readonly leases: Leases,
    private readonly taskLog: TaskLog,
    private readonly feed: Feed,
    private readonly runner: SkillRunner,
    private readonly cleanup: Cleanup,
    private readonly waits: WaitRepository,
    private readonly events: RuntimeEvents,
    private readonly settings: Settings,
  ) {
    const capacityOf = ({ options }: HostedAgent): number => options.concurrency ?? settings.MAX_CONCURRENT_RUNS;
    this.slots = new Map(
      catalog.all.map((agent) => [agent.name, new Slots(capacityOf(agent), () => this.claims.wake())]),
    );
    this.claims = new PeriodicJob('Claiming tasks', Math.min(CLAIM_POLL_MS, settings.LEASE / 4), () => this.claimAll());
  }

  get draining(): boolean {
    return this.drained !== undefined;
  }

  onApplicationBootstrap(): void {
    this.unlisten = this.catalog.all.flatMap(({ name }) => [
      this.database.listen(`queue:${name}`, () => this.claims.wake()),
      this.database.listen(`wakeups:${name}`, () => this.timers.wake()),
    ]);
    this.claims.start();
    this.timers.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.drain();
  }

  /** Reserves a slot for a new turn, and gives the lease to commit with it. Without one, the turn is to be queued. */
  admit(agent: string, runsHere: boolean): Lease | undefined {
    const slots = this.slots.get(agent)!;
    if (this.database.commits.saturated) throw DATABASE_BEHIND;
    // A newcomer does not pass those that are already queued.
    if (runsHere && slots.free > 0 && slots.queued === 0 && !this.draining) {
      slots.take();
      return this.leases.newLease();
    }
    if (slots.queued + slots.unrunnable >= this.settings.MAX_QUEUED_TASKS) throw QUEUE_FULL;
    slots[runsHere ? 'queued' : 'unrunnable']++;
    return undefined;
  }

  /** How many of the agent's queued tasks need other code than this replica's. */
  unrunnable(agent: string): number {
    return this.slots.get(agent)!.unrunnable;
  }

  /** Returns the slot of a turn that was not committed after all. */
  cancelAdmission(agent: string): void {
    this.slots.get(agent)!.release();
  }

  /** Tells every replica of the agent that there is something to claim. */
  announce(agent: string): void {
    this.claims.wake();
    if (this.announcing.has(agent)) return;
    this.announcing.add(agent);
    void sleep(10).then(() => {
      this.announcing.delete(agent);
      return this.database.notify(`queue:${agent}`);
    });
  }

  /** Runs a turn in the slot that was taken for it. Resolves when the execution has made its last commit. */
  start(
    record: TaskRecord,
    skill: SkillDefinition | undefined,
    held: ExecutionStart & { fence: number; at: number },
  ): Promise<void> {
    const execution = new Execution(record, held.fence, held.at, this.taskLog, this.settings);
    this.events.emit('executionStarted', execution, held.attempt);
    this.leases.add(execution);
    const slot = new TakenSlot(this.slots.get(record.row.agent)!);
    const executed = this.runner.execute(execution, skill, held, slot);
    this.track(this.afterExecution(execution, executed).finally(() => slot.release()));
    return executed.then(ignore, ignore);
  }

  /** Takes no more work, lets the executions finish for `DRAIN_TIMEOUT`, and hands over what is left. */
  drain(): Promise<void> {
    return (this.drained ??= this.shutDown());
  }

  private async afterExecution(execution: Execution, executed: ReturnType<SkillRunner['execute']>): Promise<void> {
    const { agent } = execution.record.row;
    try {
      const outcome = await executed;
      this.events.emit('executionEnded', execution);
      if (outcome === 'handover') {
        await this.handOver(agent, execution);
      } else if (execution.record.parked) {
        // Its timer may be the next, or a wake-up may have come while it was parking.
        this.timers.wake();
      } else if (await this.cleanup.afterExecution(execution, outcome)) {
        this.announce(agent);
      }
    } finally {
      this.leases.remove(execution);
    }
  }

  private async handOver(agent: string, { id, fence }: LeasedTask, logFormat?: number): Promise<void> {
    await this.queue.handOver({ id, fence }, logFormat);
    await this.database.notify(`queue:${agent}`);
  }

  /** What fails here is left to its lease, which expires and brings the task back. */
  private track(work: Promise<void>): void {
    work.catch((error: Error) => isUnavailable(error) || this.logger.error(error.message, error.stack));
  }

  private async wakeParked(): Promise<void> {
    const { woken, nextInMs } = await this.waits.wake([...this.slots.keys()], WAKE_BATCH);
    if (woken > 0) this.claims.wake();
    this.timers.wakeIn(woken >= WAKE_BATCH ? 0 : (nextInMs ?? Infinity));
  }

  private async claimAll(): Promise<void> {
    const { LEASE, MAX_QUEUED_TASKS } = this.settings;
    const { now, uptimeMs, due } = await this.queue.survey([...this.slots.keys()], 2 * MAX_QUEUED_TASKS);
    const seenAt = performance.now();
    if (seenAt - (this.surveyedAt ?? seenAt) > LEASE / 2) this.outageEndedAt = seenAt;
    this.surveyedAt = seenAt;
    // Whatever kept this replica from the database may have kept the holders too. They get one lease to show up.
    const expiredBy = Math.min(seenAt - this.outageEndedAt, uptimeMs) > LEASE ? now : undefined;
    await Promise.all(this.catalog.all.map((agent) => this.claim(agent, due, expiredBy)));
  }

  private async claim(agent: HostedAgent, due: DueTasks[], expiredBy?: Date): Promise<void> {
    const slots = this.slots.get(agent.name)!;
    const { runnable, unrunnable, except } = sortDue(agent, due);
    const wanted = Math.min(slots.free, runnable, CLAIM_BATCH);
    [slots.queued, slots.unrunnable] = [runnable, unrunnable];
    if (wanted <= 0) return;
    const at = performance.now();
    let claimed: Claimed[] = [];
    slots.take(wanted);
    try {
      const filter = { expiredBy, logFormat: LOG_FORMAT, except: { ...except, ids: this.leases.overdue } };
      claimed = await this.queue.claim(agent.name, this.leases.newLease(), wanted, filter);
    } finally {
      slots.release(wanted - claimed.length);
    }
    for (const task of claimed) this.track(this.resume(agent, task, at));
    slots.queued = claimed.length < wanted ? 0 : slots.queued - wanted;
    if (slots.queued > 0 && slots.free > 0) this.claims.wake();
  }

  private async resume(agent: HostedAgent, task: Claimed, at: number): Promise<void> {
    let started = false;
    try {
      const record = await this.taskLog.resume(task, task.opening);
      const hasEnded = isTerminal(record.state);
      // It was queued after the survey, so the claim did not know to pass over it.
      if ((!hasEnded || task.undo === 'pending') && !canRun(agent, task)) return await this.handOver(agent.name, task);
      const mayRun = task.attempts <= this.settings.MAX_ATTEMPTS * (hasEnded ? 2 : 1);
      const skill = mayRun
        ? await agent.findSkill(task.skill, callerOfTask(record), record.opening.message)
        : undefined;
      if (hasEnded)
        return await this.cleanup.run(record, task, [...record.calls.values()], () =>
          this.undo(record, skill, task.fence, at),
        );
      if (task.takenOver) this.events.emit('takenOver', task);
      void this.start(record, skill, { fence: task.fence, attempt: task.attempts, idleMs: task.idleMs, at });
      started = true;
    } catch (error) {
      if (error instanceof NewerLogFormat) return await this.handOver(agent.name, task, LOG_FORMAT + 1);
      if (isUnavailable(error)) this.leases.giveBack({ id: task.id, fence: task.fence });
      throw error;
    } finally {
      if (!started) this.slots.get(agent.name)!.release();
    }
  }

  private async undo(
    record: TaskRecord,
    skill: SkillDefinition | undefined,
    fence: number,
    at: number,
  ): Promise<number | undefined> {
    const execution = new Execution(record, fence, at, this.taskLog, this.settings);
    this.leases.add(execution);
    try {
      return await this.runner.undo(execution, skill, { isWanted: false, lend: () => () => Promise.resolve() });
    } finally {
      this.leases.remove(execution);
    }
  }

  private async shutDown(): Promise<void> {
    for (const unlisten of this.unlisten) unlisten();
    await Promise.all([this.claims.stop(), this.timers.stop()]);
    await this.idle(this.settings.DRAIN_TIMEOUT);
    for (const execution of this.leases.executions) execution.end('handover');
    await this.idle(LAST_COMMITS_MS);
    for (const execution of this.leases.executions) execution.end('lost');
    await Promise.all([this.leases.stop(), this.feed.close()]);
  }

  /** Waits until no slot is in use, which includes the turns whose first commit is still in flight. */
  private async idle(limitMs: number): Promise<void> {
    const until = performance.now() + limitMs;
    while ([...this.slots.values()].some((slots) => slots.inUse) && performance.now() < until) await sleep(20);
  }
}
