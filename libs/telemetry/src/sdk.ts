import type { Tracer, TracerProvider } from '@opentelemetry/api';
import { NodeSDK, type NodeSDKConfiguration, resources } from '@opentelemetry/sdk-node';
import type { Environment } from '#config';

/** Spans that are still waiting for their batch die with the process, and the standard wait is five seconds. */
const DEFAULTS = { OTEL_BSP_SCHEDULE_DELAY: '200' };

export interface Sdk {
  tracer: Tracer;
  shutdown(): Promise<void>;
}

/** Traces only: no instrumentation, no context manager, and no exporter of metrics or logs. */
export function startSdk(serviceName: string, env: Environment, idGenerator: NodeSDKConfiguration['idGenerator']): Sdk {
  return withSettings({ ...DEFAULTS, ...env }, () => {
    const sdk = new NodeSDK({
      serviceName,
      idGenerator,
      // @ts-expect-error The SDK takes null for none, although its types do not say so.
      contextManager: null,
      textMapPropagator: null,
      metricReaders: [],
      logRecordProcessors: [],
      // The process detector would export the command line, which may hold a secret.
      resourceDetectors: [resources.envDetector, resources.hostDetector],
    });
    sdk.start();
    // The global provider is whichever came first: another app's in this process, or the host application's own.
    const provider = sdk['_tracerProvider'] as TracerProvider | undefined;
    if (!provider) throw new Error('OTEL_TRACES_EXPORTER names no exporter: expected otlp, zipkin, console or none');
    return { tracer: provider.getTracer('rookery'), shutdown: () => sdk.shutdown() };
  });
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
