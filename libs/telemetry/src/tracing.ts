import { SpanKind, SpanStatusCode } from '@opentelemetry/api';
import type { Environment, Settings } from '#config';
import type { Sdk } from './sdk.js';
import type { SpanAttributes } from './trace.js';
import {
  callersTrace,
  contextUnder,
  format,
  type Headed,
  newSpanId,
  newTraceId,
  parse,
  type TraceOrigin,
  unsampledTrace,
} from './trace-context.js';

/** A span whose id was handed out before it was recorded, perhaps by another process. Ids are trace contexts. */
export interface FinishedSpan {
  name: string;
  kind: keyof typeof KINDS;
  id: string;
  parent?: string;
  link?: string;
  start: Date;
  end: Date;
  attributes: SpanAttributes;
  errorType?: string;
}

const KINDS = { internal: SpanKind.INTERNAL, client: SpanKind.CLIENT, server: SpanKind.SERVER };

/** One app's spans. With tracing off, the SDK is never loaded. */
export class Tracing {
  private sdk?: Sdk;
  /** The ids of the span that is being recorded, for the SDK's generator to give. */
  private dictated?: { traceId: string; spanId: string };

  static async start(app: string, settings: Settings, env: Environment): Promise<Tracing> {
    const tracing = new Tracing();
    if (!isOn(settings)) return tracing;
    const { startSdk } = await import('./sdk.js');
    tracing.sdk = startSdk(settings.OTEL_SERVICE_NAME ?? app, env, {
      generateTraceId: () => tracing.dictated?.traceId ?? newTraceId(),
      generateSpanId: () => tracing.dictated?.spanId ?? newSpanId(),
    });
    return tracing;
  }

  /** Gives a turn its place in the caller's trace or in a new one, and has the sampler decide on it. */
  admit(request: Headed): TraceOrigin {
    const caller = callersTrace(request);
    if (!this.sdk) return caller ?? unsampledTrace();
    // Never ended, and so never exported: only its ids and the decision are kept.
    const span = this.sdk.tracer.startSpan(
      'invoke_agent',
      { kind: SpanKind.SERVER },
      contextUnder(caller?.traceparent),
    );
    const origin = { traceparent: format(span.spanContext()), tracestate: caller?.tracestate };
    return span.isRecording() ? { ...origin, span: { parent: caller?.traceparent } } : origin;
  }

  /** Whether this process records the turn's spans. */
  records(origin: TraceOrigin): boolean {
    return origin.span !== undefined && this.sdk !== undefined;
  }

  record({ name, kind, id, parent, link, start, end, attributes, errorType }: FinishedSpan): void {
    const links = link ? [{ context: parse(link) }] : [];
    this.dictated = parse(id);
    const span = this.sdk?.tracer.startSpan(
      name,
      { kind: KINDS[kind], startTime: start, attributes, links },
      contextUnder(parent),
    );
    this.dictated = undefined;
    if (errorType) span?.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
    span?.end(end);
  }

  /** Sends what is waiting. A trace store that is down is no reason for a shutdown to fail. */
  async onApplicationShutdown(): Promise<void> {
    await this.sdk?.shutdown().catch(() => {});
  }
}

function isOn(settings: Settings): boolean {
  const { OTEL_TRACES_EXPORTER: exporter, OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT } = settings;
  if (settings.OTEL_SDK_DISABLED || exporter === 'none') return false;
  return (exporter ?? OTEL_EXPORTER_OTLP_ENDPOINT ?? OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) !== undefined;
}
