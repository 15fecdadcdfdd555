import {
  type FinishedSpan,
  insideTrace,
  newSpanId,
  type Span,
  type SpanAttributes,
  type Trace,
  type Tracing,
  withSpanId,
} from '#telemetry';

/** A span with this attribute is the parent of the calls whose keys begin with its value. */
export const CALL_PREFIX = 'rookery.call.prefix';

/**
 * The spans of one sampled execution. Each is a child of the turn's span and never of another, since a span that is open
 * when its process dies is never exported.
 */
export class ExecutionTrace implements Trace {
  /** The id of each span that has not ended. */
  private readonly open = new Map<Span, string>();
  private readonly scopes = new Map<string, string>();

  constructor(
    private readonly tracing: Tracing,
    private readonly turn: string,
  ) {}

  start(name: string, given: SpanAttributes = {}, kind: FinishedSpan['kind'] = 'internal'): Span {
    const id = withSpanId(this.turn, newSpanId());
    const start = new Date();
    const attributes = { ...given };
    const span: Span = {
      set: (more) => void Object.assign(attributes, more),
      end: (errorType) => {
        if (!this.open.delete(span)) return;
        this.tracing.record({ name, kind, id, parent: this.turn, start, end: new Date(), attributes, errorType });
      },
    };
    this.open.set(span, id);
    if (typeof given[CALL_PREFIX] === 'string') this.scopes.set(given[CALL_PREFIX], id);
    return span;
  }

  activate<Result>(work: () => Result, span?: Span): Result {
    return insideTrace(this, (span && this.open.get(span)) ?? this.turn, work);
  }

  /** The innermost span that covers a call. */
  parentOf(callKey: string): string | undefined {
    for (let length = callKey.length; length >= 0; length--) {
      const scope = this.scopes.get(callKey.slice(0, length));
      if (scope) return scope;
    }
    return undefined;
  }

  /** A skill's code stops where it is when its execution ends, and would leave these open for good. */
  close(): void {
    for (const span of this.open.keys()) {
      span.set({ 'rookery.unfinished': true });
      span.end();
    }
  }
}
