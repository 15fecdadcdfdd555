import type { Peer } from '#registry';
import type { Attempt, AttemptFailure } from '../log/entries.js';
import { exponentialBackoffMs } from './backoff.js';

export interface Policy {
  attempts: number;
  /** The caller set `retry`, so `attempts` is exact, and a child that failed may be tried again. */
  explicit: boolean;
  hasFallback: boolean;
  /** Whether a child may have started before these attempts: at another version, or for the task that this one retries. */
  startedBefore?: boolean;
  /** Whether the peer has been out of reach for less time than a restart takes. */
  patient: boolean;
  /** How long the peer, having no other instance, asked to be left alone. */
  retryAfterMs?: number;
  /** The most that the call may wait for that. */
  longestWaitMs: number;
  /** Whether the breakers of all its instances are open. */
  shutOut: boolean;
}

/** `resend` keeps the `messageId`, and so finds the same child if there is one. `again` starts another. */
export type Next = 'resend' | 'again' | 'fallback' | 'give-up';

type Code = AttemptFailure['code'];

const LONGEST_BACKOFF_MS = 5000;

const NEVER_STARTED: Code[] = ['unreachable', 'busy', 'refused'];
const UNDELIVERED: Code[] = ['unreachable', 'busy', 'broken'];
/** The request itself is at fault, or someone called it off. Nobody else would do better. */
const FINAL: Code[] = ['refused', 'rejected', 'canceled', 'loop'];
const CHILD_ENDED: Code[] = ['failed', 'crashed', 'rejected', 'canceled', 'loop'];

export function mayHaveStarted(attempt: Attempt): boolean {
  return attempt.taskId !== undefined || !attempt.failure || !NEVER_STARTED.includes(attempt.failure.code);
}

export function childHasEnded({ endedAt, failure }: Attempt): boolean {
  return endedAt !== undefined && (!failure || CHILD_ENDED.includes(failure.code));
}

/** What is safe after a failed attempt, given all that were made at this peer. This is the table of `effects`. */
export function nextAfter(attempts: Attempt[], peer: Peer, policy: Policy): Next {
  const { code } = attempts.at(-1)!.failure!;
  if (FINAL.includes(code)) return 'give-up';

  const started = policy.startedBefore || attempts.some(mayHaveStarted);
  const mayFallBack = policy.hasFallback && (peer.effects === 'none' || !started);
  const { retryAfterMs = 0 } = policy;
  if (mayFallBack && (policy.shutOut || retryAfterMs > LONGEST_BACKOFF_MS)) return 'fallback';
  if (retryAfterMs > policy.longestWaitMs) return mayFallBack ? 'fallback' : 'give-up';
  // A dead instance must not use up the tries of those that live.
  const hasTries = attempts.length < policy.attempts + (policy.explicit ? 0 : peer.instances.length - 1);

  if (UNDELIVERED.includes(code)) {
    const safe = !started || peer.deduplicates || peer.effects !== 'unknown';
    // A Rookery agent that has the task, or only asks for time, will see it through.
    const worthWaiting =
      peer.enrolled && (started || code === 'busy') && policy.patient && !policy.explicit && !mayFallBack;
    if (safe && (hasTries || worthWaiting)) return 'resend';
  } else if (peer.effects === 'none' && hasTries && (code !== 'failed' || policy.explicit)) {
    return 'again';
  }
  return mayFallBack ? 'fallback' : 'give-up';
}

/** A caller's own `baseMs` holds, however long. */
export function backoffMs(failures: number, baseMs = 100): number {
  return exponentialBackoffMs(failures, baseMs, Math.max(baseMs, LONGEST_BACKOFF_MS));
}
