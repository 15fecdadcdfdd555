import type { TaskRow } from '#persistence';
import type { Peer } from '#registry';
import { type Attempt, type AttemptFailure, isAt } from '#runtime';
import type { Metrics } from '#telemetry';

/** Counts the last of `attempts`, which has just begun. */
export function countAttempt(metrics: Metrics, { agent }: TaskRow, peer: Peer, attempts: Attempt[]): void {
  const [previous, attempt] = [attempts.at(-2), attempts.at(-1)];
  const kind = previous && isAt(previous, peer) ? 'retry' : attempt?.fallback ? 'fallback' : 'first';
  metrics.attempts.inc({ agent, target: labelOf(peer), kind });
}

export function countFailure(metrics: Metrics, { agent }: TaskRow, peer: Peer, { code }: AttemptFailure): void {
  metrics.callFailures.inc({ agent, target: labelOf(peer), reason: code });
}

/** Tenants name their own agents, as many as they like. */
function labelOf({ agent, tenant }: Peer): string {
  return tenant ? '(tenant)' : agent;
}
