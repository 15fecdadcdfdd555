import { Injectable } from '@nestjs/common';
import { failureIn, type SkillDefinition, TaskFailure } from '#agent';
import { Settings } from '#config';
import { A2aError } from '#protocol';
import { refusalOf } from '../agents/access.js';
import { AgentCatalog } from '../agents/agent-catalog.js';
import type { HostedAgent } from '../agents/hosted-agent.js';
import type { Execution, Parking } from '../execution/execution.js';
import { LogWriter } from '../execution/log-writer.js';
import type { Slot } from '../execution/suspension.js';
import { withEffects } from '../log/effects-summary.js';
import type { CallRecord, StatusEntry } from '../log/entries.js';
import { LogReader } from '../log/log-reader.js';
import { retryIn } from '../log/retry-request.js';
import { RuntimeEvents } from '../log/runtime-events.js';
import { failureEntry, statusEntry } from '../log/status.js';
import { TaskLog } from '../log/task-log.js';
import { waitingFor } from '../log/waiting-for.js';
import { inheritanceOf } from '../retry/inheritance.js';
import { SkillContext } from './skill-context.js';
import { SkillServices } from './skill-services.js';
import { undoSteps } from './undoing.js';

const INTERRUPTED = new TaskFailure(
  'The task was interrupted. Its skill does not declare that it is safe to run again, so it may be partly done',
  { code: 'interrupted' },
);

const UNAWAITED_WAKE_MS = 1000;

export interface ExecutionStart {
  /** Counts this turn's executions. */
  attempt: number;
  /** The crashes in this turn for which the task was the only suspect. */
  crashes?: number;
  /** For a task that was claimed: how long nobody had been running it. */
  idleMs?: number;
}

/** Takes one execution from its start to its last commit. */
@Injectable()
export class SkillRunner {
  constructor(
    private readonly catalog: AgentCatalog,
    private readonly taskLog: TaskLog,
    private readonly logReader: LogReader,
    private readonly settings: Settings,
    private readonly events: RuntimeEvents,
    private readonly services: SkillServices,
  ) {}

  /**
   * Resolves with `handover` if another replica should go on with the task, and otherwise with the execution's calls, some
   * of whose children may still be at work.
   */
  async execute(
    execution: Execution,
    skill: SkillDefinition | undefined,
    start: ExecutionStart,
    slot: Slot,
  ): Promise<'handover' | CallRecord[]> {
    const resumable = (skill?.effects ?? 'unknown') !== 'unknown';
    let context: SkillContext | undefined;
    const perform = async (): Promise<void> => {
      const agent = this.catalog.find(execution.record.row.agent)!;
      this.checkRunnable(execution, skill, start);
      const preliminaries = this.preliminaries(execution, agent, start);
      if (preliminaries) await preliminaries;
      execution.watchDeadline();
      if (execution.ended) return;
      context = new SkillContext(execution, agent, skill, this.services, slot);
      execution.end(await this.services.accounts.charging(context, () => context!.perform()));
    };
    execution.trace.activate(perform).catch((error: unknown) => execution.fail(error));

    let ending = await execution.ending;
    if (context?.calls) await context.calls.detach();
    if (ending === 'handover' && !resumable && execution.record.state === 'working')
      ending = failureEntry(execution.record.row, INTERRUPTED);

    // A failure says what was done before it, and the record holds only what is committed.
    if (typeof ending === 'object' && ending.type === 'status' && ending.state === 'failed')
      await execution.log.committed();
    if (typeof ending === 'object' && ending.type === 'status') this.conclude(execution, execution.log, ending);
    else if (typeof ending === 'object') await this.park(execution, ending);
    await execution.log.committed();
    execution.log.abandon();
    if (execution.fault) {
      const log = new LogWriter(execution.record, execution.fence, this.taskLog, () => {});
      this.conclude(execution, log, execution.failureOf(execution.fault));
      await log.committed();
    }
    this.logReader.keep(execution.record);
    return ending === 'handover' ? ending : [...(context?.calls?.records ?? execution.record.calls).values()];
  }

  /** Runs the undos of a task that has ended. Gives the time after which to go on, if they are not through. */
  async undo(execution: Execution, skill: SkillDefinition | undefined, slot: Slot): Promise<number | undefined> {
    const agent = this.catalog.find(execution.record.row.agent)!;
    const context = skill && new SkillContext(execution, agent, skill, this.services, slot);
    const startedAt = new Date().toISOString();
    this.events.emit('undoStarted', execution);
    try {
      const undoAll = () => execution.trace.activate(() => undoSteps(execution, context));
      const undone = context ? this.services.accounts.charging(context, undoAll) : undoAll();
      return await Promise.race([undone, execution.ending.then(() => 0)]);
    } finally {
      execution.end('lost');
      await context?.calls?.detach();
      this.events.emit('undoEnded', execution, startedAt);
    }
  }

  private async park(execution: Execution, { status, wakeAt, children }: Parking): Promise<void> {
    const { log, record } = execution;
    // A parent that could not ask to be woken looks for itself soon.
    const isAwaiting =
      children.length === 0 ||
      (await this.services.waits.awaitChildren(record.row, children).then(
        () => true,
        () => false,
      ));
    const time = isAwaiting ? wakeAt : Date.now() + UNAWAITED_WAKE_MS;
    if (status) {
      if (execution.dormant && record.state !== 'working') execution.showWorking();
      log.append(status);
      if (status.state !== 'working') log.audit(`task.${status.state}`);
    }
    log.append({
      type: 'parked',
      at: new Date().toISOString(),
      wakeAt: time === undefined ? undefined : new Date(time).toISOString(),
    });
    log.close();
  }

  private checkRunnable(
    { record, caller }: Execution,
    skill: SkillDefinition | undefined,
    { attempt, crashes = 0 }: ExecutionStart,
  ): asserts skill {
    if (attempt > 1 && skill && (skill.effects ?? 'unknown') === 'unknown') throw INTERRUPTED;
    if (crashes >= this.settings.MAX_ATTEMPTS) {
      throw new TaskFailure(
        `The task was interrupted ${Math.max(attempt - 1, crashes)} times, and is not tried again`,
        {
          code: 'attempts_exhausted',
        },
      );
    }
    if (!skill)
      throw new TaskFailure(`The agent no longer has the skill "${record.row.skill}"`, { code: 'unknown_skill' });
    const refusal = record.turn.unchecked && refusalOf(record.row.agent, skill, caller);
    if (refusal) throw new TaskFailure(refusal, { code: 'missing_scope' });
  }

  /** What must be committed before the skill runs. A new task that runs where it arrived has nothing of the kind. */
  private preliminaries(
    execution: Execution,
    agent: HostedAgent,
    { attempt, idleMs }: ExecutionStart,
  ): Promise<void> | undefined {
    const { row, state, opening, inherited } = execution.record;
    const retryOf = inherited ? undefined : retryIn(opening.message)?.of;
    if (idleMs === undefined && retryOf === undefined) return undefined;
    if (execution.record.parked) {
      execution.write({ type: 'woke', at: new Date().toISOString() });
      execution.dormant = state !== 'working' || waitingFor(execution.record.status).length > 0;
    } else if (idleMs !== undefined) {
      // Until this is committed, a task from the queue counts as never started.
      execution.log.audit(state === 'submitted' ? 'task.working' : 'task.resumed', { attempt });
      const lastWorkedMs = Date.now() - Date.parse(execution.record.status.timestamp!);
      execution.write({
        ...statusEntry(row, 'working'),
        idleMs: state === 'working' ? Math.min(idleMs, lastWorkedMs) : undefined,
      });
    }
    return retryOf === undefined ? execution.committed() : this.inherit(execution, agent, retryOf);
  }

  private async inherit(execution: Execution, agent: HostedAgent, retryOf: string): Promise<void> {
    const earlier = await execution
      .throughOutage(() => this.services.queries.inheritedBy(execution.record, execution.caller))
      .catch((error: unknown) => {
        throw error instanceof A2aError ? new TaskFailure(error.message, { code: 'invalid_retry' }) : error;
      });
    execution.log.audit('run.retried', { retryOf });
    execution.write({ ...inheritanceOf(earlier, agent.redoneOnRetry(earlier.steps)), from: retryOf });
    // The steps and streams that made these will be skipped.
    for (const { artifact, finished } of earlier.artifacts.values()) {
      if (finished) execution.write({ type: 'artifact', artifact, lastChunk: true });
    }
    await execution.committed();
  }

  private conclude(execution: Execution, log: LogWriter, status: StatusEntry): void {
    if (execution.record.state !== 'working' && !execution.fault) execution.showWorking();
    try {
      log.append(status.state === 'failed' ? withEffects(execution.record, status) : status);
    } catch (error) {
      // The skill gave something that is not JSON.
      return this.conclude(execution, log, execution.failureOf(error));
    }
    const error = failureIn(status);
    log.audit(`task.${status.state}`, error && { code: error.code });
    log.close();
  }
}
