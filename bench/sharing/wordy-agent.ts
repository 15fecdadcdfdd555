import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { cardOf, standIn } from './tenant.js';

/** What to answer: a list of this many empty objects, as one document, or once in each of several events. */
export interface Order {
  objects: number;
  chunks?: number;
  messages?: number;
}

/** A foreign agent whose answers are short as text, and thirty times as large once parsed. */
export async function startWordyAgent() {
  const agent = await standIn((request, response) => void answer(request, response));

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('content-type', 'application/json');
    if (request.method === 'GET') return void response.end(cardOf('wordy', agent.url, { streaming: true }));
    const { params } = (await json(request)) as { params: { message?: { parts: { data: Order }[] } } };
    if (!params.message) return void response.end('{"error":{"code":-32001,"message":"No such task"}}');

    const { objects, chunks = 0, messages = 0 } = params.message.parts[0]!.data;
    const parts = `"parts":[{"data":[${'{},'.repeat(objects - 1)}{}]}]`;
    const message = () => `"message":{"messageId":"${randomUUID()}","role":"ROLE_AGENT",${parts}}`;
    if (chunks + messages === 0) return void response.end(`{"result":{${message()}}}`);

    response.setHeader('content-type', 'text/event-stream');
    const send = (event: string) => response.write(`data: {"result":{${event}}}\n\n`);
    const task = `"taskId":"${randomUUID()}","contextId":"c"`;
    for (let n = 0; n < messages; n++) send(message());
    for (let n = 0; n < chunks; n++)
      send(`"artifactUpdate":{${task},"append":${n > 0},"artifact":{"artifactId":"a",${parts}}}`);
    if (chunks > 0) send(`"statusUpdate":{${task},"status":{"state":"TASK_STATE_COMPLETED"}}`);
    response.end();
  }
  return agent;
}
