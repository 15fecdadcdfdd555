export { CommitMetrics } from './commit-metrics.js';
export { createLogger, idsOf } from './logger.js';
export { Metrics } from './metrics.js';
export * from './trace.js';
export { callersTraceId, laterTurn, newSpanId, traceIdOf, type TraceOrigin, withSpanId } from './trace-context.js';
export { type FinishedSpan, Tracing } from './tracing.js';
