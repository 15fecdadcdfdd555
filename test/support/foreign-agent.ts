import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Message } from '#protocol';
import { listen } from './listen.js';

interface Params {
  id?: string;
  message?: Message;
}

export type Answerer = (call: {
  method: string;
  params: Params;
  nth: number;
  response: ServerResponse;
  result: (result: object) => void;
  error: (code: number, message: string) => void;
  reset: () => void;
  event: (result: object) => Promise<unknown>;
}) => unknown;

/**
 * A JSON-RPC agent whose every answer a test writes. `answer` gets the call, and ways to respond to it.
 * `calls` keeps what it was sent.
 */
export async function startForeignAgent(name: string, answer: Answerer, { skill = 'work', streaming = true } = {}) {
  const calls: (Params & { method: string })[] = [];
  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    if (request.method === 'GET') {
      response.setHeader('content-type', 'application/json').setHeader('connection', 'close').end(JSON.stringify(card));
      return;
    }
    const { id, method, params } = (await json(request)) as { id: number; method: string; params: Params };
    const envelope = (body: object) => JSON.stringify({ jsonrpc: '2.0', id, ...body });
    const respond = (body: object) => response.setHeader('content-type', 'application/json').end(envelope(body));
    calls.push({ method, ...params });
    await answer({
      method,
      params,
      nth: calls.length,
      response,
      result: (result) => respond({ result }),
      error: (code, message) => respond({ error: { code, message } }),
      reset: () => request.socket.destroy(),
      event: (result) => {
        if (!response.headersSent) response.setHeader('content-type', 'text/event-stream');
        return new Promise((resolve) => response.write(`data: ${envelope({ result })}\n\n`, resolve));
      },
    });
    response.end();
  };
  const server = createServer((request: IncomingMessage, response: ServerResponse) => void serve(request, response));
  const { url } = await listen(server);
  const card = {
    name,
    description: `The ${name} test agent`,
    version: '1.0.0',
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
    capabilities: { streaming },
    defaultInputModes: ['*/*'],
    defaultOutputModes: ['*/*'],
    skills: [{ id: skill, name: skill, description: 'Works', tags: [] }],
  };
  return { url, calls, close: () => server.close().closeAllConnections() };
}

export function taskIn(state: string, { text, said }: { text?: string; said?: string } = {}) {
  const message = said && { messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text: said }] };
  const artifacts = text && [{ artifactId: 'answer', parts: [{ text }] }];
  return { id: 'child', contextId: 'context', status: { state: `TASK_STATE_${state}`, message }, artifacts };
}
