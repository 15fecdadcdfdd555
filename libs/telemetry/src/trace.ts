/** Names, ids and numbers. Never content. */
export type SpanAttributes = Record<string, string | number | boolean | string[] | undefined>;

export interface Span {
  set(attributes: SpanAttributes): void;
  /** `errorType` is a code or the name of a class: an error's message may quote a user. */
  end(errorType?: string): void;
}

/** Where a run's spans go. */
export interface Trace {
  start(name: string, attributes?: SpanAttributes, kind?: 'client'): Span;
}

const NO_SPAN: Span = { set() {}, end() {} };

export const NO_TRACE: Trace = { start: () => NO_SPAN };

/**
 * A run's signal already goes wherever its work goes, so it carries the trace too. `AsyncLocalStorage` would do that
 * unseen, but on Node 20 it slows every promise in the process, sampled or not.
 */
const traces = new WeakMap<AbortSignal, Trace>();

export function bindTrace(signal: AbortSignal, trace: Trace): AbortSignal {
  if (trace !== NO_TRACE) traces.set(signal, trace);
  return signal;
}

export function traceOf(signal: AbortSignal | undefined): Trace {
  return (signal && traces.get(signal)) ?? NO_TRACE;
}

/** Ends the span when the work does. */
export function within<Result>(span: Span, work: (span: Span) => Result | Promise<Result>): Result | Promise<Result> {
  return span === NO_SPAN ? work(span) : timed(span, work);
}

async function timed<Result>(span: Span, work: (span: Span) => Result | Promise<Result>): Promise<Result> {
  try {
    const result = await work(span);
    span.end();
    return result;
  } catch (error) {
    span.end(error instanceof Error ? error.constructor.name : '_OTHER');
    throw error;
  }
}
