import { context, createContextKey, ROOT_CONTEXT } from '@opentelemetry/api';
import { contextUnder } from './trace-context.js';

/** Names, ids and numbers. Never content. */
export type SpanAttributes = Record<string, string | number | boolean | string[] | undefined>;

export interface Span {
  set(attributes: SpanAttributes): void;
  /** `errorType` is a code or the name of a class: an error's message may quote a user. */
  end(errorType?: string): void;
}

/** Where an execution's spans go. */
export interface Trace {
  start(name: string, attributes?: SpanAttributes, kind?: 'client'): Span;
  /** Runs work with one of this trace's spans as OpenTelemetry's active span: by default, the turn's. */
  activate<Result>(work: () => Result, span?: Span): Result;
}

const TRACE = createContextKey('rookery.trace');
const NO_SPAN: Span = { set() {}, end() {} };

/** For an execution that is not sampled. It enters no context, since on Node 20 that slows every promise. */
export const NO_TRACE: Trace = { start: () => NO_SPAN, activate: outsideTrace };

/** The trace of the execution whose code is calling. */
export function activeTrace(): Trace {
  return (context.active().getValue(TRACE) as Trace | undefined) ?? NO_TRACE;
}

export function insideTrace<Result>(trace: Trace, traceparent: string, work: () => Result): Result {
  return context.with(contextUnder(traceparent).setValue(TRACE, trace), work);
}

/** For work that one task may set off but that serves others too, and so belongs in no task's trace. */
export function outsideTrace<Result>(work: () => Result): Result {
  return activeTrace() === NO_TRACE ? work() : context.with(ROOT_CONTEXT, work);
}

/** Runs work in a new, active span, which ends when the work does. */
export async function inSpan<Result>(
  trace: Trace,
  name: string,
  attributes: SpanAttributes,
  work: (span: Span) => Result | Promise<Result>,
): Promise<Result> {
  const span = trace.start(name, attributes);
  if (span === NO_SPAN) return work(span);
  try {
    return await trace.activate(() => work(span), span);
  } catch (error) {
    span.end(error instanceof Error ? error.constructor.name : '_OTHER');
    throw error;
  } finally {
    span.end();
  }
}
