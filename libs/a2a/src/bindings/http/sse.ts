import type { Settings } from '#config';
import { toJson } from '#protocol';
import type { EventStream } from '#runtime';
import { pump } from '../event-stream.js';
import { Refusal } from '../refusal.js';
import { type Envelope, type HttpResponse, rawResponse } from './messages.js';

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  // These stop compression middleware and nginx from holding events back.
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/** Answers with server-sent events, on Fastify or Express, until the stream ends or the client leaves. */
export async function sendEvents(
  response: HttpResponse,
  stream: EventStream,
  envelope: Pick<Envelope, 'result' | 'error'>,
  settings: Pick<Settings, 'STREAM_KEEP_ALIVE' | 'STREAM_STALL_TIMEOUT'>,
): Promise<void> {
  response.hijack?.();
  const client = rawResponse(response);
  client.writeHead(200, Object.assign(response.getHeaders(), STREAM_HEADERS));
  // A first event that is ready shares the headers' packet.
  client.cork();
  client.flushHeaders();
  process.nextTick(() => client.uncork());

  const keepAlive = setInterval(() => {
    if (!client.writableNeedDrain) client.write(': keep-alive\n\n');
  }, settings.STREAM_KEEP_ALIVE);
  try {
    const end = await pump(
      stream,
      client,
      ({ id, event }) => `id: ${id}\ndata: ${toJson(envelope.result(event))}\n\n`,
      settings.STREAM_STALL_TIMEOUT,
    );
    if (end === 'stalled') client.destroy();
    else client.end();
  } catch (error) {
    client.end(`event: error\ndata: ${JSON.stringify(envelope.error(Refusal.of(error)))}\n\n`);
  } finally {
    clearInterval(keepAlive);
  }
}
