import { withSpanId } from '#telemetry';
import { keyOf } from '../log/keys.js';
import type { TaskRecord } from '../log/task-record.js';

/** The trace context that an attempt sends to its child. Every execution of a turn derives the same. */
export function attemptTraceparent({ turn: { origin } }: TaskRecord, callKey: string, index: number): string {
  if (!origin.span) return origin.traceparent;
  return withSpanId(origin.traceparent, keyOf(origin.traceparent, callKey, index).replaceAll('-', '').slice(0, 16));
}
