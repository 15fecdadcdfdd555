import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { type SendMessageRequest, StreamResponse } from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import { Server, ServerCredentials, type ServerWritableStream } from '@grpc/grpc-js';
import { cardOf, standIn } from './tenant.js';

/** What to answer: a list of this many objects, as one document, or once in each of several events. */
export interface Order {
  objects: number;
  /** Each object's one key, with its place in the list for `#`. Without it they are empty. */
  key?: string;
  chunks?: number;
  messages?: number;
  /** Over gRPC, text to send before the list. */
  text?: string;
}

export function listOf({ objects, key }: Order): string {
  if (key === undefined) return `[${'{},'.repeat(objects - 1)}{}]`;
  return `[${Array.from({ length: objects }, (_, nth) => `{"${key.replace('#', String(nth))}":0}`).join()}]`;
}

const TASK = { taskId: 'task', contextId: 'context' };

/** A foreign agent whose answers are short as text, and thirty times as large once parsed. */
export async function startWordyAgent() {
  const agent = await standIn((request, response) => void answer(request, response));

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('content-type', 'application/json');
    if (request.method === 'GET') return void response.end(cardOf('wordy', agent.url, { streaming: true }));
    const { params } = (await json(request)) as { params: { message?: { parts: { data: Order }[] } } };
    if (!params.message) return void response.end('{"error":{"code":-32001,"message":"No such task"}}');

    const order = params.message.parts[0]!.data;
    const { chunks = 0, messages = 0 } = order;
    const parts = `"parts":[{"data":${listOf(order)}}]`;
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

/** The same over gRPC, where a message has at most 4 MiB. An empty object is four bytes. */
export async function startWordyGrpcAgent() {
  const { path, requestDeserialize, responseSerialize } = A2AService.sendStreamingMessage;
  const encode = (event: object) => responseSerialize(StreamResponse.fromJSON(event));
  const encoded = new Map<string, Buffer>();
  const chunkOf = (part: object): Buffer =>
    encode({ artifactUpdate: { ...TASK, append: true, artifact: { artifactId: 'a', parts: [part] } } });
  const answer = (call: ServerWritableStream<SendMessageRequest, Buffer>): void => {
    const order = call.request.message!.parts[0]!.content!.value as Order;
    const { objects, key, chunks = 1, text } = order;
    const name = `${objects} ${key}`;
    if (!encoded.has(name)) encoded.set(name, chunkOf({ data: JSON.parse(listOf(order)) as unknown }));
    if (text) call.write(chunkOf({ text }));
    for (let n = 0; n < chunks; n++) call.write(encoded.get(name)!);
    call.write(encode({ statusUpdate: { ...TASK, status: { state: 'TASK_STATE_COMPLETED' } } }));
    call.end();
  };
  const server = new Server();
  server.register(path, answer, (bytes: Buffer) => bytes, requestDeserialize, 'serverStream');
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', ServerCredentials.createInsecure());
  const host = `127.0.0.1:${port}`;
  const card = cardOf('wordy-grpc', host, { streaming: true }, 'GRPC');
  const cards = await standIn((_, response) => void response.setHeader('content-type', 'application/json').end(card));
  const close = (): void => {
    server.forceShutdown();
    cards.close();
  };
  return { url: cards.url, hosts: `${cards.host},${host}`, close };
}
