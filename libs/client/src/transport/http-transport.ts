import { fromJson, type StreamResponse, toJson } from '#protocol';
import { PeerError } from '#registry';
import { eventsOf } from './event-stream.js';
import { afterStart, httpFailure, rpcFailure } from './failures.js';
import type { HttpReply, HttpRequest, Send } from './http-request.js';
import type { CallContext, Operations, StreamingOperations, Transport } from './transport.js';

type Operation = keyof Operations | keyof StreamingOperations;

/** Where an operation goes in one of the JSON bindings, and where its result is. */
export interface HttpBinding {
  request(url: string, operation: Operation, params: object): Pick<HttpRequest, 'url' | 'method' | 'body'>;
  result(reply: Record<string, unknown>): unknown;
}

export const JSON_RPC: HttpBinding = {
  request: (url, method, params) => ({
    url,
    method: 'POST',
    body: toJson({ jsonrpc: '2.0', id: 1, method, params }),
  }),
  result: (reply) => reply.result,
};

export const REST: HttpBinding = {
  request(base, operation, params) {
    const { id = '', tenant, ...rest } = params as Record<string, string | undefined>;
    const task = `/tasks/${encodeURIComponent(id)}`;
    const routes = {
      SendMessage: ['POST', '/message:send'],
      SendStreamingMessage: ['POST', '/message:stream'],
      GetTask: ['GET', task],
      CancelTask: ['POST', `${task}:cancel`],
      SubscribeToTask: ['POST', `${task}:subscribe`],
      ListTasks: ['GET', '/tasks'],
    } as const;
    const [method, path] = routes[operation];
    const url = new URL(base);
    url.pathname = `${url.pathname.replace(/\/$/, '')}${tenant ? `/${encodeURIComponent(tenant)}` : ''}${path}`;
    if (method === 'POST') return { url: url.href, method, body: toJson(rest) };
    for (const [name, value] of Object.entries(rest)) if (value !== undefined) url.searchParams.set(name, value);
    return { url: url.href, method };
  },
  result: (reply) => reply,
};

/** A2A 1.0's JSON bindings. Rookery's own form is their wire form, so content passes with no conversion. */
export class HttpTransport implements Transport {
  constructor(
    private readonly binding: HttpBinding,
    private readonly url: string,
    private readonly send: Send,
  ) {}

  async call<Name extends keyof Operations>(operation: Name, request: object, context: CallContext) {
    const reply = await this.open(operation, request, 'application/json', context);
    return this.read(await reply.text()) as Operations[Name]['response'];
  }

  async *stream(operation: Operation, request: object, context: CallContext): AsyncGenerator<StreamResponse> {
    const reply = await this.open(operation, request, 'text/event-stream', context);
    let started = false;
    try {
      for await (const data of eventsOf(reply)) {
        yield this.read(data) as StreamResponse;
        started = true;
      }
    } catch (error) {
      throw started ? afterStart(error) : error;
    }
    if (!started) throw new PeerError('broken', 'The stream ended with no event');
  }

  private async open(operation: Operation, params: object, accept: string, context: CallContext): Promise<HttpReply> {
    const own = { accept, 'content-type': 'application/json', 'a2a-version': '1.0' };
    const headers = Object.assign({}, await context.headers(), own);
    const { url, method, body } = this.binding.request(this.url, operation, params);
    const reply = await this.send({ url, method, body, headers, signal: context.signal, memory: context.memory });
    if (reply.status >= 300) throw await httpFailure(reply);
    return reply;
  }

  private read(text: string): object {
    const reply = fromJson(text) as Record<string, unknown> | null | undefined;
    if (reply === undefined) throw new PeerError('broken', 'The answer is not JSON');
    if (reply?.error) throw rpcFailure(reply.error);
    const result = reply && this.binding.result(reply);
    if (typeof result !== 'object' || result === null) throw new PeerError('broken', 'The answer is not A2A');
    return result;
  }
}
