import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { Agent } from 'undici';
import { describe, expect, it, onTestFinished } from 'vitest';
import { listen } from '../../../test/support/listen.js';
import { FairShare } from '../../capacity/src/index.js';
import type { Message, StreamResponse } from '../../protocol/src/model.js';
import { parseRetryAfter } from '../src/transport/failures.js';
import { sendRequest } from '../src/transport/http-request.js';
import { HttpTransport, JSON_RPC } from '../src/transport/http-transport.js';
import { Session } from '../src/transport/session.js';

type Behaviour = (response: ServerResponse, call: { method: string; params: { message: Message } }) => unknown;

const message: Message = { messageId: 'm', role: 'ROLE_USER', parts: [{ text: 'hello' }] };
const taskIn = (state: string) => ({ id: 't', contextId: 'c', status: { state: `TASK_STATE_${state}` } });
const event = (body: object) => `data: ${JSON.stringify(body)}\n\n`;
const streaming = (response: ServerResponse) => response.writeHead(200, { 'content-type': 'text/event-stream' });
const answering =
  (body: object, status = 200, headers = {}): Behaviour =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify(body));
const rpcError = (code: number) => ({ error: { code, message: 'no' } });

async function peerThat(behave: Behaviour, signal = new AbortController().signal) {
  const server = createServer((request: IncomingMessage, response) => {
    void json(request).then((call) => behave(response, call as Parameters<Behaviour>[1]));
  });
  const dispatcher = new Agent({ connections: 1 });
  onTestFinished(async () => {
    await dispatcher.destroy();
    server.close().closeAllConnections();
  });
  const { url } = await listen(server);
  const transport = new HttpTransport(JSON_RPC, url, (request) =>
    sendRequest(dispatcher, new FairShare(1e9), { ...request, maxBytes: 4e6 }),
  );
  return { server, session: new Session(transport, { headers: async () => ({}), signal }, true) };
}

async function all(events: AsyncIterable<StreamResponse>): Promise<StreamResponse[]> {
  const received = [];
  for await (const each of events) received.push(each);
  return received;
}

describe('a failed send', () => {
  const started = event({ result: { task: taskIn('WORKING') } });

  it.each<[string, string, Behaviour]>([
    ['429', 'busy', answering({}, 429)],
    ['503 with Retry-After', 'busy', answering({}, 503, { 'retry-after': '2' })],
    ['a bare 503', 'broken', answering({}, 503)],
    ['500', 'broken', answering(rpcError(-32602), 500)],
    ['504', 'broken', answering({}, 504)],
    ['401', 'refused', answering({}, 401)],
    ['403', 'refused', answering({}, 403)],
    ['a redirect', 'refused', answering({}, 307, { location: '/elsewhere' })],
    ["another server's 404", 'unreachable', answering({}, 404)],
    ["another Rookery app's 404", 'unreachable', answering(rpcError(-32601), 404)],
    ["the agent's own 404", 'refused', answering(rpcError(404), 404)],
    ['invalid parameters', 'refused', answering(rpcError(-32602))],
    ['an internal error', 'broken', answering(rpcError(-32603))],
    ['an unknown error', 'broken', answering(rpcError(-32050))],
    ['a page', 'broken', (response) => response.end('<html>')],
    ['null', 'broken', (response) => response.end('null')],
    ['a reset', 'broken', (response) => response.socket?.resetAndDestroy()],
    ['an empty stream', 'broken', (response) => streaming(response).end()],
    ['a refusal as the first event', 'refused', (response) => streaming(response).end(event(rpcError(-32602)))],
    ['a refusal after the task', 'broken', (response) => streaming(response).end(started + event(rpcError(-32602)))],
    ['a cut stream', 'broken', (response) => streaming(response).write(started, () => response.destroy())],
    ['an endless event', 'broken', (response) => streaming(response).write(`data: ${'x'.repeat(5e6)}`)],
  ])('answered by %s is %s', async (_, kind, behave) => {
    const { session } = await peerThat(behave);
    await expect(all(session.send(message))).rejects.toMatchObject({ kind });
  });

  it('is unreachable when no connection was made', async () => {
    const { server, session } = await peerThat(() => {});
    await once(server.close(), 'close');
    await expect(all(session.send(message))).rejects.toMatchObject({ kind: 'unreachable' });
  });

  it('is broken when abandoned after the peer got it', async () => {
    const abandon = new AbortController();
    const { session } = await peerThat(() => abandon.abort(), abandon.signal);
    await expect(all(session.send(message))).rejects.toMatchObject({ kind: 'broken' });
  });

  it('reads Retry-After as seconds or as a date', () => {
    const headers = ['2', 'Thu, 01 Jan 1970 00:00:05 GMT', 'soon'];
    expect(headers.map((header) => parseRetryAfter(header, 1000))).toEqual([2000, 4000, undefined]);
  });
});

describe('a session', () => {
  it('passes content unchanged, however it is cut into packets', async () => {
    const parts = [{ data: null }, { text: `\0\ud800${'🐦'.repeat(300_000)}`, metadata: { '': [] } }];
    const { session } = await peerThat((response, { params }) => streaming(response).end(event({ result: params })));
    expect(await all(session.send({ ...message, parts }))).toEqual([
      { message: { ...message, parts }, configuration: { historyLength: 0 } },
    ]);
  });

  it('keeps its connection when the reader leaves at the last event', async () => {
    let open: ServerResponse | undefined;
    const sockets = new Set();
    const { session } = await peerThat((response) => {
      sockets.add(response.socket);
      streaming((open = response)).write(event({ result: { task: taskIn('COMPLETED') } }));
    });
    for (let call = 0; call < 3; call++) {
      for await (const _ of session.send(message)) break;
      open?.end();
    }
    expect(sockets.size).toBe(1);
  });

  const onlyGets =
    (state: string): Behaviour =>
    (response, call) =>
      answering(call.method === 'GetTask' ? { result: taskIn(state) } : rpcError(-32004))(response, call);

  it('watches and cancels a task that has already ended', async () => {
    const { session } = await peerThat(onlyGets('COMPLETED'));
    expect(await all(session.watch('t'))).toEqual([{ task: taskIn('COMPLETED') }]);
    expect(await session.cancel('t')).toEqual(taskIn('COMPLETED'));
  });

  it('does not call a running task canceled', async () => {
    const { session } = await peerThat(onlyGets('WORKING'));
    await expect(session.cancel('t')).rejects.toMatchObject({ kind: 'refused' });
  });
});
