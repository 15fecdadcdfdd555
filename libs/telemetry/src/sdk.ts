import { ProxyTracer, trace, type Tracer } from '@opentelemetry/api';
import { NodeSDK, type NodeSDKConfiguration, resources } from '@opentelemetry/sdk-node';
import type { Environment } from '#config';

/** Spans that are still waiting for their batch die with the process, and the standard wait is five seconds. */
const DEFAULTS = { OTEL_BSP_SCHEDULE_DELAY: '200' };

export interface Sdk {
  tracer: Tracer;
  shutdown(): Promise<void>;
}

/** Traces only: no instrumentation, and no exporter of metrics or logs. */
export function startSdk(serviceName: string, env: Environment, idGenerator: NodeSDKConfiguration['idGenerator']): Sdk {
  return withSettings({ ...DEFAULTS, ...env }, () => {
    const sdk = new NodeSDK({
      serviceName,
      idGenerator,
      metricReaders: [],
      logRecordProcessors: [],
      // The process detector would export the command line, which may hold a secret.
      resourceDetectors: [resources.envDetector, resources.hostDetector],
    });
    // The SDK gives out its provider only as the global one. Each app needs its own, for its name and its span ids, so
    // a provider that came first (another app's, or the host application's) is set aside for the moment.
    const earlier = globalTracer() && trace.getTracerProvider();
    if (earlier) trace.disable();
    sdk.start();
    const tracer = globalTracer();
    if (earlier) {
      trace.disable();
      trace.setGlobalTracerProvider(earlier);
    }
    if (!tracer) throw new Error('OTEL_TRACES_EXPORTER names no exporter: expected otlp, zipkin, console or none');
    return { tracer, shutdown: () => sdk.shutdown() };
  });
}

/** Until a provider is registered, the API gives a placeholder. */
function globalTracer(): Tracer | undefined {
  const tracer = trace.getTracer('rookery');
  return tracer instanceof ProxyTracer ? undefined : tracer;
}

/** The SDK reads only the process's environment, and an app's settings may come from `.env` or from code. */
function withSettings<Result>(env: Environment, read: () => Result): Result {
  const original = process.env;
  process.env = { ...env };
  try {
    return read();
  } finally {
    process.env = original;
  }
}
