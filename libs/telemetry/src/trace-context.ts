import { randomUUID } from 'node:crypto';
import { type Context, ROOT_CONTEXT, type SpanContext, trace } from '@opentelemetry/api';

/** A turn's place in its trace. It is stored with the turn, so that any replica can go on with the trace. */
export interface TraceOrigin {
  /** The W3C trace context under which the turn runs. */
  traceparent: string;
  tracestate?: string;
  /** Set if the turn is sampled, and then `traceparent` names its own span. Both fields are trace contexts too. */
  span?: { parent?: string; link?: string };
}

export interface Headed {
  header(name: string): string | undefined;
}

const TRACEPARENT = /^00-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;
const TRACESTATE = /^[ -~]{1,512}$/;

/** The caller's trace context, if it sent a valid one. */
export function callersTrace(request: Headed): TraceOrigin | undefined {
  const traceparent = request.header('traceparent');
  if (traceparent === undefined || !TRACEPARENT.test(traceparent)) return undefined;
  const tracestate = request.header('tracestate');
  return tracestate && TRACESTATE.test(tracestate) ? { traceparent, tracestate } : { traceparent };
}

export function callersTraceId(request: Headed): string | undefined {
  const origin = callersTrace(request);
  return origin && traceIdOf(origin.traceparent);
}

/** With tracing off, a trace id still ties a request's tasks, audit rows and log lines together. */
export function unsampledTrace(): TraceOrigin {
  const traceId = newTraceId();
  return { traceparent: `00-${traceId}-${traceId.slice(16)}-00` };
}

/** A task stays in the trace that it began in. An answer that arrives under another trace is linked to that. */
export function laterTurn(first: TraceOrigin, { traceparent, tracestate, span }: TraceOrigin): TraceOrigin {
  if (traceIdOf(traceparent) === traceIdOf(first.traceparent)) return { traceparent, tracestate, span };
  return {
    traceparent: first.span ? withSpanId(first.traceparent, newSpanId()) : first.traceparent,
    tracestate: first.tracestate,
    span: first.span && { parent: first.traceparent, link: span?.parent },
  };
}

export function traceIdOf(traceparent: string): string {
  return traceparent.slice(3, 35);
}

export function withSpanId(traceparent: string, spanId: string): string {
  return traceparent.slice(0, 36) + spanId + traceparent.slice(52);
}

export function parse(traceparent: string): SpanContext {
  const traceFlags = Number.parseInt(traceparent.slice(53), 16);
  return { traceId: traceIdOf(traceparent), spanId: traceparent.slice(36, 52), traceFlags, isRemote: true };
}

export function contextUnder(parent: string | undefined): Context {
  return parent ? trace.setSpanContext(ROOT_CONTEXT, parse(parent)) : ROOT_CONTEXT;
}

export function format({ traceId, spanId, traceFlags }: SpanContext): string {
  return `00-${traceId}-${spanId}-0${traceFlags & 1}`;
}

/** It begins with the time, so that new traces land side by side in the database's indexes. The rest is random. */
export function newTraceId(): string {
  return Date.now().toString(16).padStart(12, '0') + randomHex(20);
}

export function newSpanId(): string {
  return randomHex(16);
}

/** A UUID draws on a pool of entropy, which makes it several times cheaper than `randomBytes`. Its ends are random. */
function randomHex(digits: 16 | 20): string {
  const uuid = randomUUID();
  return uuid.slice(0, digits - 12) + uuid.slice(-12);
}
