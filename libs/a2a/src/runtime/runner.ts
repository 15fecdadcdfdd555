import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { ChatModel } from '#model';
import { AgentCatalog } from '../agent/agent-catalog.js';
import type { SkillDefinition } from '../agent/decorators.js';
import { failureIn, TaskFailure } from '../agent/failures.js';
import { Delegator } from '../delegation/delegator.js';
import type { CallRecord, StatusEntry } from '../journal/entries.js';
import { Journal } from '../journal/journal.js';
import { failureEntry, statusEntry } from '../journal/status.js';
import { TaskQueries } from '../tasks/task-queries.js';
import { RunContext, type RunServices } from './run-context.js';
import { RunLog } from './run-log.js';
import type { Run } from './run.js';

const INTERRUPTED = new TaskFailure(
  'The task was interrupted. Its skill does not declare that it is safe to run again, so it may be partly done',
  { code: 'interrupted' },
);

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
    model: ChatModel,
  ) {
    this.services = { delegator, queries, model, timeZone: settings.TIME_ZONE };
  }

  /**
   * `attempt` counts this turn's runs. Resolves with `handover` if another replica should go on with the task, and
   * otherwise with the run's calls, some of whose children may still be at work.
   */
  async execute(run: Run, skill: SkillDefinition | undefined, attempt: number): Promise<'handover' | CallRecord[]> {
    const context = skill && new RunContext(run, this.catalog.find(run.record.row.agent)!, skill, this.services);
    const resumable = (skill?.effects ?? 'unknown') !== 'unknown';
    this.begin(run, context, resumable, attempt).catch((error: unknown) => run.fail(error));

    let ending = await run.ending;
    if (context?.calls) await context.calls.detach();
    if (ending === 'handover' && !resumable && run.record.state === 'working')
      ending = failureEntry(run.record.row, INTERRUPTED);

    if (typeof ending === 'object') this.conclude(run, run.log, ending);
    await run.log.committed();
    run.log.fence();
    if (run.fault) {
      const log = new RunLog(run.record, run.number, this.journal, () => {});
      this.conclude(run, log, run.failureOf(run.fault));
      await log.committed();
    }
    this.journal.keep(run.record);
    return ending === 'handover' ? ending : [...(context?.calls?.records ?? run.record.calls).values()];
  }

  private async begin(run: Run, context: RunContext | undefined, resumable: boolean, attempt: number): Promise<void> {
    const { row, state } = run.record;
    if (attempt > 1 && context && !resumable) throw INTERRUPTED;
    if (attempt > this.settings.MAX_ATTEMPTS) {
      throw new TaskFailure(`The task was interrupted ${attempt - 1} times, and is not tried again`, {
        code: 'attempts_exhausted',
      });
    }
    if (!context) throw new TaskFailure(`The agent no longer has the skill "${row.skill}"`, { code: 'unknown_skill' });
    if (run.deadline <= Date.now()) return run.timeOut();

    if (state === 'submitted' || attempt > 1) {
      // Until this is committed, the task counts as never started.
      run.log.audit(state === 'submitted' ? 'task.working' : 'task.resumed', { attempt });
      run.write(statusEntry(row, 'working'));
      await run.committed();
    }
    run.end(await context.perform());
  }

  private conclude(run: Run, log: RunLog, status: StatusEntry): void {
    try {
      log.append(status);
    } catch (error) {
      // The skill gave something that is not JSON.
      return this.conclude(run, log, run.failureOf(error));
    }
    const error = failureIn(status);
    log.audit(`task.${status.state}`, error && { code: error.code });
    log.seal();
  }
}
