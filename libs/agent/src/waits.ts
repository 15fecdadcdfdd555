import type { z } from 'zod';
import type { Duration } from './duration.js';

/** What a task waits for, as `metadata.waitingFor` of its status lists it. */
export interface WaitingFor {
  kind: 'question' | 'sleep' | 'callback' | 'approval';
  key: string;
  /** When the sleep ends, or the wait times out. */
  until?: string;
  /** The agent whose skill waits, which may be far down a tree of calls. */
  agent: string;
}

export interface CallbackOptions<Payload> {
  /** A POST that does not fit it gets a 400, and the callback stays open. */
  schema?: z.ZodType<Payload>;
  /** Counted from when the callback is made. Unset, it waits for good. */
  timeout?: Duration;
}

/** An address for another system to report to. */
export interface Callback<Payload = unknown> {
  /** Takes one JSON `POST`, with no token. Whoever knows it can answer, so treat it as a secret. */
  readonly url: string;
  /** What was posted, also if that came before this call; or undefined after the time-out. */
  wait(): Promise<Payload | undefined>;
}

export interface ApprovalOptions {
  /** All that the approver sees, together with `data`. */
  text: string;
  data?: unknown;
  /** Who may decide: anyone in the tenant with this scope, except the task's owner. */
  scope: string;
  /** Unset, it waits for good. */
  timeout?: Duration;
}

export interface ApprovalDecision {
  outcome: 'approved' | 'denied' | 'expired';
  /** Unset if it expired. */
  by?: { issuer: string; subject: string };
  comment?: string;
}
