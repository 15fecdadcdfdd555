import { Injectable } from '@nestjs/common';
import type { Peer } from '#registry';
import { isAt, RuntimeEvents } from '#runtime';
import { Metrics } from '#telemetry';

/** Counts the attempts of calls, and their failures. */
@Injectable()
export class CallMetrics {
  constructor(events: RuntimeEvents, metrics: Metrics) {
    events.on('attemptStarted', ({ agent }, peer, attempts) => {
      const [previous, attempt] = [attempts.at(-2), attempts.at(-1)];
      const kind = previous && isAt(previous, peer) ? 'retry' : attempt?.fallback ? 'fallback' : 'first';
      metrics.attempts.inc({ agent, target: labelOf(peer), kind });
    });
    events.on('attemptFailed', ({ agent }, peer, { failure }) => {
      metrics.callFailures.inc({ agent, target: labelOf(peer), reason: failure!.code });
    });
  }
}

/** Tenants name their own agents, as many as they like. */
function labelOf({ agent, tenant }: Peer): string {
  return tenant ? '(tenant)' : agent;
}
