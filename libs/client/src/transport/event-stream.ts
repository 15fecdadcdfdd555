import { createParser } from 'eventsource-parser';
import type { HttpReply } from './http-request.js';

/** How OpenAI's streams end, and so those of some agents. */
const END = '[DONE]';

/** The data of each server-sent event. A server that answers a request for a stream with a document has sent one event. */
export async function* eventsOf(reply: HttpReply): AsyncGenerator<string> {
  if (!/^text\/event-stream/i.test(String(reply.headers['content-type']))) {
    yield await reply.text();
    return;
  }
  const frames: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => frames.push(data.trim()) });
  const decoder = new TextDecoder();
  for await (const chunk of reply) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const data of frames.splice(0)) {
      if (data === END) return;
      if (data) yield data;
    }
  }
  // Some servers omit the blank line after their last event. An event that was cut short is not JSON, and is refused.
  parser.feed('\n\n');
  yield* frames.filter((data) => data && data !== END);
}
