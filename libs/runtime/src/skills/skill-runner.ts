import { Injectable } from '@nestjs/common';
import { failureIn, type SkillDefinition, TaskFailure } from '#agent';
import { Settings } from '#config';
import { A2aError } from '#protocol';
import { refusalOf } from '../agents/access.js';
import { AgentCatalog } from '../agents/agent-catalog.js';
import type { HostedAgent } from '../agents/hosted-agent.js';
import { Delegator } from '../delegation/delegator.js';
import type { Run } from '../execution/execution.js';
import { RunLog } from '../execution/log-writer.js';
import { FieldExtractor } from '../input/field-extractor.js';
import { withEffects } from '../log/effects-summary.js';
import type { CallRecord, StatusEntry } from '../log/entries.js';
import { retryIn } from '../log/retry-request.js';
import { failureEntry, statusEntry } from '../log/status.js';
import { Journal } from '../log/task-log.js';
import { TaskQueries } from '../queries/task-queries.js';
import { inheritanceOf } from '../retry/inheritance.js';
import { RunContext, type RunServices } from './skill-context.js';

const INTERRUPTED = new TaskFailure(
  'The task was interrupted. Its skill does not declare that it is safe to run again, so it may be partly done',
  { code: 'interrupted' },
);

export interface RunStart {
  /** Counts this turn's runs. */
  attempt: number;
  /** For a task that was claimed: how long nobody had been running it. */
  idleMs?: number;
}

/** Takes one run from its start to its last commit. */
@Injectable()
export class Runner {
  private readonly services: RunServices;

  constructor(
    private readonly catalog: AgentCatalog,
    private readonly journal: Journal,
    private readonly settings: Settings,
    delegator: Delegator,
    queries: TaskQueries,
    extractor: FieldExtractor,
  ) {
    this.services = {
      delegator,
      queries,
      extractor,
      timeZone: settings.TIME_ZONE,
      replayPatienceMs: settings.LEASE / 2,
    };
  }

  /**
   * Resolves with `handover` if another replica should go on with the task, and otherwise with the run's calls, some
   * of whose children may still be at work.
   */
  async execute(run: Run, skill: SkillDefinition | undefined, start: RunStart): Promise<'handover' | CallRecord[]> {
    const resumable = (skill?.effects ?? 'unknown') !== 'unknown';
    let context: RunContext | undefined;
    const perform = async (): Promise<void> => {
      const agent = this.catalog.find(run.record.row.agent)!;
      this.checkRunnable(run, skill, start.attempt);
      const preliminaries = this.preliminaries(run, agent, start);
      if (preliminaries) await preliminaries;
      run.watchDeadline();
      if (run.ended) return;
      context = new RunContext(run, agent, skill, this.services);
      run.end(await context.perform());
    };
    perform().catch((error: unknown) => run.fail(error));

    let ending = await run.ending;
    if (context?.calls) await context.calls.detach();
    if (ending === 'handover' && !resumable && run.record.state === 'working')
      ending = failureEntry(run.record.row, INTERRUPTED);

    // A failure says what was done before it, and the record holds only what is committed.
    if (typeof ending === 'object' && ending.state === 'failed') await run.log.committed();
    if (typeof ending === 'object') this.conclude(run, run.log, ending);
    await run.log.committed();
    run.log.fence();
    if (run.fault) {
      const log = new RunLog(run.record, run.fence, this.journal, () => {});
      this.conclude(run, log, run.failureOf(run.fault));
      await log.committed();
    }
    this.journal.keep(run.record);
    return ending === 'handover' ? ending : [...(context?.calls?.records ?? run.record.calls).values()];
  }

  private checkRunnable({ record, caller }: Run, skill: SkillDefinition | undefined, attempt: number): asserts skill {
    if (attempt > 1 && skill && (skill.effects ?? 'unknown') === 'unknown') throw INTERRUPTED;
    if (attempt > this.settings.MAX_ATTEMPTS) {
      throw new TaskFailure(`The task was interrupted ${attempt - 1} times, and is not tried again`, {
        code: 'attempts_exhausted',
      });
    }
    if (!skill)
      throw new TaskFailure(`The agent no longer has the skill "${record.row.skill}"`, { code: 'unknown_skill' });
    const refusal = record.turn.unchecked && refusalOf(record.row.agent, skill, caller);
    if (refusal) throw new TaskFailure(refusal, { code: 'missing_scope' });
  }

  /** What must be committed before the skill runs. A new task that runs where it arrived has nothing of the kind. */
  private preliminaries(run: Run, agent: HostedAgent, { attempt, idleMs }: RunStart): Promise<void> | undefined {
    const { row, state, opening, inherited } = run.record;
    const retryOf = inherited ? undefined : retryIn(opening.message)?.of;
    if (idleMs === undefined && retryOf === undefined) return undefined;
    if (idleMs !== undefined) {
      // Until this is committed, a task from the queue counts as never started.
      run.log.audit(state === 'submitted' ? 'task.working' : 'task.resumed', { attempt });
      const lastWorkedMs = Date.now() - Date.parse(run.record.status.timestamp!);
      run.write({
        ...statusEntry(row, 'working'),
        idleMs: state === 'working' ? Math.min(idleMs, lastWorkedMs) : undefined,
      });
    }
    return retryOf === undefined ? run.committed() : this.inherit(run, agent, retryOf);
  }

  private async inherit(run: Run, agent: HostedAgent, retryOf: string): Promise<void> {
    const earlier = await run
      .throughOutage(() => this.services.queries.inheritedBy(run.record, run.caller))
      .catch((error: unknown) => {
        throw error instanceof A2aError ? new TaskFailure(error.message, { code: 'invalid_retry' }) : error;
      });
    run.log.audit('run.retried', { retryOf });
    run.write({ ...inheritanceOf(earlier, agent.redoneOnRetry(earlier.steps)), from: retryOf });
    // The steps and streams that made these will be skipped.
    for (const { artifact, finished } of earlier.artifacts.values()) {
      if (finished) run.write({ type: 'artifact', artifact, lastChunk: true });
    }
    await run.committed();
  }

  private conclude(run: Run, log: RunLog, status: StatusEntry): void {
    try {
      log.append(status.state === 'failed' ? withEffects(run.record, status) : status);
    } catch (error) {
      // The skill gave something that is not JSON.
      return this.conclude(run, log, run.failureOf(error));
    }
    const error = failureIn(status);
    log.audit(`task.${status.state}`, error && { code: error.code });
    log.seal();
  }
}
