export { createLogger } from './logger.js';
export { Metrics } from './metrics.js';
export { traceIdOf, traceparentFrom } from './trace-context.js';
