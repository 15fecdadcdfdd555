import type { Peer } from '#registry';
import type { Attempt, CallRecord } from '../log/entries.js';
import { childHasEnded, mayHaveStarted } from './policy.js';

/** How an attempt's child relates to an earlier one. With none of these, it is a new child with new keys. */
export type Lineage = Partial<Pick<Attempt, 'messageId' | 'taskId' | 'contextId' | 'reattached' | 'retryOf'>>;

/** An unfinished call, as the retry of its task begins with it. */
export function carriedOver({
  key,
  skill,
  inputDigest,
  within,
  undo,
  answered,
  attempts,
  resumes,
}: CallRecord): CallRecord {
  const last = attempts.findLast(mayHaveStarted) ?? resumes;
  return {
    key,
    skill,
    inputDigest,
    within,
    undo,
    state: 'working',
    attempts: [],
    answered,
    resumes: last?.effects === 'none' ? undefined : last,
  };
}

/**
 * How a retry goes on with an attempt whose child may have started. `anew`: that child had no effect. `resume`: it
 * keeps its steps and keys. `unsafe`: it may have acted, and nothing keeps that from happening twice.
 */
export function retryModeOf(attempt: Attempt, peer?: Peer): 'anew' | 'resume' | 'unsafe' {
  const effects = attempt.effects ?? peer?.effects;
  if (effects === 'none') return 'anew';
  if (effects === 'keyed' && peer?.enrolled) return 'resume';
  return attempt.failure?.code === 'rejected' ? 'anew' : 'unsafe';
}

/** A child that has ended is retried, and one that may be alive is followed. */
export function lineageAfter(attempt: Attempt): Lineage {
  const { messageId, taskId, contextId, retryOf } = attempt;
  const isOver = childHasEnded(attempt) || (attempt.reattached && attempt.failure?.code === 'lost');
  return taskId && isOver ? { retryOf: taskId } : { messageId, taskId, contextId, retryOf, reattached: true };
}

export function unsafeRetry(step: string, { agent, skill }: Pick<Attempt, 'agent' | 'skill'>): string {
  return `The step "${step}" may have acted already, and ${agent}/${skill} does not declare that it is safe to repeat. Check what it did, and retry with force`;
}
