import { Logger } from '@nestjs/common';
import { idsOf } from '#telemetry';
import type { Execution } from '../execution/execution.js';
import { undoKey } from '../execution/undos.js';
import { redacted } from '../log/redaction.js';
import { undoableIn } from '../retry/undoable.js';
import type { SkillContext } from './skill-context.js';

const MOST_TRIES = 5;
const FIRST_PAUSE_MS = 1000;

const logger = new Logger('Undo');

/**
 * Runs the undos of an ended task, the latest first, and gives the time after which to go on if one failed. An undo
 * that has had its tries is passed over, so that the others still run. Without a context, the skill cannot be run.
 */
export async function undoSteps(execution: Execution, context: SkillContext | undefined): Promise<number | undefined> {
  const { record, log } = execution;
  if (record.undo?.state !== 'running') execution.write({ type: 'undo', state: 'running' });
  await execution.committed();
  const pending = undoableIn(record).filter((key) => !record.steps.has(undoKey(key)));
  // The replay is only for the undos that it gives on its way.
  if (pending.length > 0) context?.perform().catch(() => {});

  let state: 'done' | 'failed' = 'done';
  for (const key of pending) {
    const tries = record.replayEntries
      .slice(record.undo!.from)
      .filter((entry) => entry.type === 'step-failed' && entry.key === undoKey(key)).length;
    const failure = context && tries < MOST_TRIES ? await context.undo(key) : { thrown: undefined };
    if (!failure) log.audit('step.undone', { step: key });
    await execution.committed();
    if (!failure) continue;
    if (failure.thrown)
      logger.warn(
        redacted(record, `The undo of "${key}" failed: ${String(failure.thrown as Error)}`),
        idsOf(record.row),
      );
    if (context && tries + 1 < MOST_TRIES) return FIRST_PAUSE_MS * 2 ** tries;
    state = 'failed';
  }
  if (state === 'failed') logger.error('Some steps of a task could not be undone', idsOf(record.row));
  log.undo = state;
  log.audit(`undo.${state}`);
  execution.write({ type: 'undo', state });
  await execution.committed();
  return undefined;
}
