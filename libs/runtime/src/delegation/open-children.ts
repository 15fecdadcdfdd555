import type { Attempt, CallRecord } from '../log/entries.js';
import { childHasEnded, mayHaveStarted } from './policy.js';

/** For each child of a call that may still be at work, the attempt that knows most about it. */
export function openChildren({ attempts }: CallRecord): Attempt[] {
  const children = new Map<string, Attempt>();
  for (const attempt of attempts) if (mayHaveStarted(attempt)) children.set(attempt.messageId, attempt);
  return [...children.values()].filter((attempt) => !childHasEnded(attempt));
}
