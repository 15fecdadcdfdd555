import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { RunEvent } from '#api';
import { RookeryError } from './rookery-error.js';
import { path, pause, type Transport } from './transport.js';

export interface StreamOptions {
  /** The `id` of the last event that was read. */
  after?: string;
  /** With `wait`, the stream also ends once the run waits for long. */
  until?: 'wait';
  signal?: AbortSignal;
}

export type NumberedRunEvent = RunEvent & { id: string };

const RECONNECT_EVERY_MS = 500;
const GIVE_UP_AFTER_MS = 30_000;

/** A run's events, each once, across broken connections and restarts. The last is of the type `run`. */
export async function* runEvents(
  transport: Transport,
  taskId: string,
  { after, until, signal }: StreamOptions = {},
): AsyncGenerator<NumberedRunEvent, void> {
  for (let brokenSince: number | undefined; ; await pause(RECONNECT_EVERY_MS, signal)) {
    const headers: Record<string, string> = after ? { 'last-event-id': after } : {};
    const response = await transport
      .request('GET', path`/runs/${taskId}/events`, { query: { until }, headers, signal })
      .catch((error: unknown) => {
        if (!(error instanceof RookeryError && error.isTransient)) throw error;
      });
    if (response?.headers.get('content-type')?.startsWith('text/event-stream')) {
      const reader = response
        .body!.pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())
        .getReader();
      const next = () =>
        reader.read().then(
          ({ value }) => value,
          () => undefined,
        );
      try {
        let message;
        // An error has no id, and ends the stream.
        while ((message = await next())?.id) {
          [after, brokenSince] = [message.id, undefined];
          const event = JSON.parse(message.data) as RunEvent;
          yield { ...event, id: message.id };
          if (event.type === 'run') return;
        }
        // A proxy may close a stream that is merely quiet.
        if (!message) brokenSince = undefined;
      } finally {
        await reader.cancel().catch(() => {});
      }
    }
    if (Date.now() - (brokenSince ??= Date.now()) > GIVE_UP_AFTER_MS)
      throw new RookeryError(`Lost the connection to ${transport.url}. The run ${taskId} goes on.`, 0);
  }
}
