import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { RunEvent } from '#api';
import { ApiError, isRefusal, request } from './http.js';

const RECONNECT_MS = 1500;
const MOST_FAILURES = 20;

/** Reads a run's events until it rests or waits for long, and resumes a broken stream. It gives the last event's id. */
export async function followRun(taskId: string, after: string, onEvent: (event: RunEvent) => void): Promise<string> {
  for (let failures = 0; failures < MOST_FAILURES; failures++) {
    try {
      const { body } = await request(`api/v1/runs/${taskId}/events?until=wait`, {
        headers: { 'last-event-id': after },
      });
      const reader = body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
      for (let next; (next = (await reader.read()).value) && next.event !== 'error'; failures = 0) {
        const event = JSON.parse(next.data) as RunEvent;
        after = next.id ?? after;
        onEvent(event);
        if (event.type === 'run') return after;
      }
    } catch (error) {
      if (isRefusal(error)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
  throw new ApiError(0, 'The connection was lost. The run goes on; open it to see how it ends.');
}
