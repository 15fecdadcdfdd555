import { Injectable, Logger } from '@nestjs/common';
import type { SkillDefinition } from '#agent';
import { Settings } from '#config';
import { type Claimed, Database, isUnavailable, type LeasedTask, LeaseRepository } from '#persistence';
import { isTerminal } from '#protocol';
import type { HostedAgent } from '../agents/hosted-agent.js';
import { Execution } from '../execution/execution.js';
import { LOG_FORMAT } from '../log/entries.js';
import { callerOfTask } from '../log/ownership.js';
import { RuntimeEvents } from '../log/runtime-events.js';
import { TaskLog } from '../log/task-log.js';
import { NewerLogFormat, type TaskRecord } from '../log/task-record.js';
import { type ExecutionStart, SkillRunner } from '../skills/skill-runner.js';
import { Cleanup } from './cleanup.js';
import { Leases } from './leases.js';
import type { Probationer } from './probation.js';
import { Queues } from './queues.js';
import { canRun } from './runnable.js';
import { TakenSlot } from './slots.js';
import { TaskMemory } from './task-memory.js';
import { Timers } from './timers.js';

/** A turn's lease: its fence, and when it was asked for, by `performance.now()`. */
export type HeldTurn = ExecutionStart & { fence: number; at: number };

const ignore = (): void => {};

/** Runs a task for which a slot was taken, sees to what its execution leaves behind, and frees the slot. */
@Injectable()
export class Executor {
  private readonly logger = new Logger(Executor.name);

  constructor(
    private readonly database: Database,
    private readonly repository: LeaseRepository,
    private readonly queues: Queues,
    private readonly timers: Timers,
    private readonly leases: Leases,
    private readonly taskLog: TaskLog,
    private readonly memory: TaskMemory,
    private readonly runner: SkillRunner,
    private readonly cleanup: Cleanup,
    private readonly events: RuntimeEvents,
    private readonly settings: Settings,
  ) {}

  /** Resolves when the execution has made its last commit. */
  start(record: TaskRecord, skill: SkillDefinition | undefined, held: HeldTurn, suspect?: Probationer): Promise<void> {
    const execution = new Execution(record, held.fence, held.at, this.taskLog, this.settings);
    if (suspect) [suspect.execution, execution.suspected] = [execution, true];
    this.events.emit('executionStarted', execution, held.attempt);
    this.leases.add(execution);
    const slot = new TakenSlot(this.queues.of(record.row.agent).slots, record.row);
    const memory = this.memory.charge(record);
    const executed = this.runner.execute(execution, skill, held, slot);
    this.afterExecution(execution, executed)
      .finally(() => {
        memory.release();
        slot.release();
      })
      .catch((error: Error) => this.report(error));
    return executed.then(ignore, ignore);
  }

  /** Takes up a task that was claimed. Resolves when this replica is through with it, and never rejects. */
  resume(agent: HostedAgent, task: Claimed, at: number, suspect?: Probationer): Promise<void> {
    return this.takeUp(agent, task, at, suspect).catch((error: Error) => this.report(error));
  }

  private async takeUp(agent: HostedAgent, task: Claimed, at: number, suspect?: Probationer): Promise<void> {
    let executed: Promise<void> | undefined;
    let memory: TaskRecord['memory'];
    try {
      const record = await this.memory.load(task);
      if (!record) return await this.handOver(agent.name, task);
      memory = record.memory;
      const hasEnded = isTerminal(record.state);
      // It was queued after the survey, so the claim did not know to pass over it.
      if ((!hasEnded || task.undo === 'pending') && !canRun(agent, task)) return await this.handOver(agent.name, task);
      const mayRun = task.crashes < this.settings.MAX_ATTEMPTS * (hasEnded ? 2 : 1);
      const skill = mayRun
        ? await agent.findSkill(task.skill, callerOfTask(record), record.opening.message)
        : undefined;
      if (hasEnded)
        return await this.cleanup.run(record, task, [...record.calls.values()], () =>
          this.undo(new Execution(record, task.fence, at, this.taskLog, this.settings), skill, suspect),
        );
      const { fence, attempts: attempt, crashes, idleMs } = task;
      executed = this.start(record, skill, { fence, attempt, crashes, idleMs, at }, suspect);
    } catch (error) {
      if (error instanceof NewerLogFormat) return await this.handOver(agent.name, task, LOG_FORMAT + 1);
      if (isUnavailable(error)) this.leases.giveBack({ id: task.id, fence: task.fence });
      throw error;
    } finally {
      if (!executed) {
        memory?.release();
        this.queues.of(agent.name).slots.release(task);
      }
    }
    return executed;
  }

  private async afterExecution(execution: Execution, executed: ReturnType<SkillRunner['execute']>): Promise<void> {
    const { agent } = execution.record.row;
    try {
      const outcome = await executed;
      this.events.emit('executionEnded', execution);
      if (outcome === 'handover') {
        // A handover voids the permit, and a step may still be running under it.
        await execution.permitReleased;
        await this.handOver(agent, execution);
      } else if (execution.record.parked) {
        // Its timer may be the next, or a wake-up may have come while it was parking.
        this.timers.job.wake();
      } else if (await this.cleanup.afterExecution(execution, outcome)) {
        this.queues.announce(agent);
      }
    } finally {
      this.leases.remove(execution);
    }
  }

  private async undo(
    execution: Execution,
    skill: SkillDefinition | undefined,
    suspect?: Probationer,
  ): Promise<number | undefined> {
    if (suspect) [suspect.execution, execution.suspected] = [execution, true];
    this.leases.add(execution);
    try {
      return await this.runner.undo(execution, skill, { isWanted: false, lend: () => () => Promise.resolve() });
    } finally {
      this.leases.remove(execution);
    }
  }

  private async handOver(
    agent: string,
    { id, fence, idleMs }: LeasedTask & { idleMs?: number },
    logFormat?: number,
  ): Promise<void> {
    await this.repository.handOver({ id, fence, idleMs }, logFormat);
    await this.database.notify(`queue:${agent}`);
  }

  /** What fails here is left to its lease, which expires and brings the task back. */
  private report(error: Error): void {
    if (!isUnavailable(error)) this.logger.error(error.message, error.stack);
  }
}
