import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../support/listen.js';

type WireAttributes = { key: string; value: Record<string, unknown> }[];

interface WireSpan {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  kind: number;
  attributes: WireAttributes;
  links: { traceId: string; spanId: string }[];
}

interface WireBatch {
  resourceSpans: { resource: { attributes: WireAttributes }; scopeSpans: { spans: WireSpan[] }[] }[];
}

export interface ReceivedSpan extends Omit<WireSpan, 'kind' | 'attributes'> {
  service: unknown;
  kind: string | undefined;
  attributes: Record<string, unknown>;
}

export type OtlpReceiver = Awaited<ReturnType<typeof startOtlpReceiver>>;

const KINDS = [undefined, 'internal', 'server', 'client'];

/** Takes OTLP over HTTP, as JSON. */
export async function startOtlpReceiver() {
  const bodies: string[] = [];
  const spans: ReceivedSpan[] = [];
  const server = createServer((request, response) => {
    const keep = (body: string) => {
      bodies.push(body);
      spans.push(...spansIn(JSON.parse(body) as WireBatch));
      response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
    };
    text(request).then(keep, () => response.destroy());
  });
  const { url } = await listen(server);
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '10',
  };
  return {
    env,
    bodies,
    of: (traceId: string) => spans.filter((span) => span.traceId === traceId),
    close: () => server.close().closeAllConnections(),
  };
}

/** Each span as its path from the root, sorted. A parent that never arrived shows as `?`. */
export function pathsOf(spans: ReceivedSpan[], callerSpanId?: string): string[] {
  const pathTo = ({ name, kind, parentSpanId }: ReceivedSpan): string => {
    const label = name.replace('invoke_agent ', kind === 'client' ? 'call ' : '');
    if (parentSpanId === callerSpanId) return label;
    const parent = spans.find(({ spanId }) => spanId === parentSpanId);
    return `${parent ? pathTo(parent) : '?'} > ${label}`;
  };
  return spans.map(pathTo).sort();
}

function spansIn({ resourceSpans }: WireBatch): ReceivedSpan[] {
  return resourceSpans.flatMap(({ resource, scopeSpans }) => {
    const service = plain(resource.attributes)['service.name'];
    const spans = scopeSpans.flatMap((scope) => scope.spans);
    return spans.map((span) => ({ ...span, service, kind: KINDS[span.kind], attributes: plain(span.attributes) }));
  });
}

function plain(attributes: WireAttributes): Record<string, unknown> {
  return Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
}
