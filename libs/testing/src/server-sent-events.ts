import { type EventSourceMessage, EventSourceParserStream } from 'eventsource-parser/stream';

/** A response's events as they arrive. Leaving the loop hangs up. */
export function serverSentEvents({ body }: Response): AsyncIterable<EventSourceMessage> {
  if (!body) throw new Error('The response has no body');
  return body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
}
