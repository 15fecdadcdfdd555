/** gRPC, and A2A 0.3 over every binding, through the official SDK. It is large, so this file is loaded on demand. */
import * as a2a from '@a2a-js/sdk';
import type { RequestOptions, Transport as SdkClient } from '@a2a-js/sdk/client';
import { LegacyJsonRpcTransport, LegacyRestTransport } from '@a2a-js/sdk/compat/v0_3/client';
import { isJsonRpcError } from '@a2a-js/sdk/errors';
import type { FairShare } from '#capacity';
import { fromJson, type StreamResponse } from '#protocol';
import { type ForeignAccess, PeerError } from '#registry';
import { eventsOf } from '../transport/event-stream.js';
import { grpcFailure, httpFailure, rpcFailure } from '../transport/failures.js';
import type { HttpReply, Send } from '../transport/http-request.js';
import { openForPeer, ReplyMemory } from '../transport/reply-memory.js';
import type { CallContext, Operations, StreamingOperations, Transport } from '../transport/transport.js';
import type { CallOptions, ChargedReply } from './grpc-client.js';
import { metadataSlack } from './metadata-slack.js';

/** Sees to it that the reply to a call is charged to the memory budget. */
type Charge = (options: CallOptions, context: CallContext) => ChargedReply | undefined;

/** Waits for room for the SDK's copy of the metadata in a request or a reply. */
type AwaitRoom = (json: unknown, context: CallContext) => Promise<void>;

/** Of a call's context, the SDK passes only the signal on to `fetch`. */
const contexts = new WeakMap<AbortSignal, CallContext>();

export async function sdkTransport(
  url: string,
  { binding, protocol }: ForeignAccess,
  send: Send,
  budget: FairShare,
): Promise<Transport> {
  const endpoint = new URL(url);
  const open = () => openForPeer(budget, endpoint.origin);
  const awaitRoom: AwaitRoom = async (json, { memory, signal }) => {
    const reservation = memory ?? open();
    try {
      if (protocol === '0.3') await new ReplyMemory(reservation).grow(metadataSlack(json), signal);
    } finally {
      if (!memory) reservation.release();
    }
  };
  if (binding === 'GRPC') {
    const { chargeReply, grpcClient } = await import('./grpc-client.js');
    const charge: Charge = (options, { memory }) => chargeReply(options, memory, open);
    return new SdkTransport(await grpcClient(endpoint, protocol), protocol, charge, awaitRoom);
  }
  const Client = binding === 'JSONRPC' ? LegacyJsonRpcTransport : LegacyRestTransport;
  const client = new Client({ endpoint: url, fetchImpl: fetchThrough(send, awaitRoom) });
  return new SdkTransport(client, protocol, ({ signal }, context) => void contexts.set(signal, context), awaitRoom);
}

const CALLS: Record<keyof Operations, (client: SdkClient, json: object, options: RequestOptions) => Promise<unknown>> =
  {
    async SendMessage(client, json, options) {
      const result = await client.sendMessage(a2a.SendMessageRequest.fromJSON(json), options);
      return 'messageId' in result ? { message: a2a.Message.toJSON(result) } : { task: a2a.Task.toJSON(result) };
    },
    GetTask: async (client, json, options) =>
      a2a.Task.toJSON(await client.getTask(a2a.GetTaskRequest.fromJSON(json), options)),
    CancelTask: async (client, json, options) =>
      a2a.Task.toJSON(await client.cancelTask(a2a.CancelTaskRequest.fromJSON(json), options)),
    ListTasks: async (client, json, options) =>
      a2a.ListTasksResponse.toJSON(await client.listTasks(a2a.ListTasksRequest.fromJSON(json), options)),
  };

class SdkTransport implements Transport {
  constructor(
    private readonly client: SdkClient,
    private readonly protocol: string,
    private readonly charge: Charge,
    private readonly awaitRoom: AwaitRoom,
  ) {}

  async call<Name extends keyof Operations>(operation: Name, request: object, context: CallContext) {
    let reply: ChargedReply | undefined;
    try {
      const options = await this.prepare(request, context);
      reply = this.charge(options, context);
      return (await CALLS[operation](this.client, request, options)) as Operations[Name]['response'];
    } catch (error) {
      throw classify(reply?.failure ?? error);
    } finally {
      reply?.close();
    }
  }

  async *stream(operation: keyof StreamingOperations, request: object, context: CallContext) {
    let reply: ChargedReply | undefined;
    try {
      const options = await this.prepare(request, context);
      reply = this.charge(options, context);
      const events =
        operation === 'SendStreamingMessage'
          ? this.client.sendMessageStream(a2a.SendMessageRequest.fromJSON(request), options)
          : this.client.resubscribeTask(a2a.SubscribeToTaskRequest.fromJSON(request), options);
      for await (const event of events) yield a2a.StreamResponse.toJSON(event) as StreamResponse;
    } catch (error) {
      throw classify(reply?.failure ?? error);
    } finally {
      reply?.close();
    }
  }

  private async prepare(request: object, context: CallContext): Promise<CallOptions> {
    const { signal, headers } = context;
    await this.awaitRoom(request, context);
    return { signal, serviceParameters: { ...(await headers()), 'a2a-version': this.protocol } };
  }
}

/** The SDK wraps errors in others, and the one that knows what happened may be any of the chain. */
function classify(thrown: unknown): PeerError {
  for (let error = thrown; error instanceof Error; error = error.cause) {
    if (error instanceof PeerError) return error;
    if (isJsonRpcError(error)) return rpcFailure({ code: error.envelopeCode, message: error.message });
    if ('status' in error && typeof error.status === 'number') return grpcFailure(error.status, error.message);
  }
  return new PeerError('broken', thrown instanceof Error ? thrown.message : 'The exchange failed');
}

/** A key that ends in a digit, as an index does even when it is written with escapes. */
const MAY_HOLD_INDEX = /\d"\s*:/;

/** So that the SDK's requests get the same guard, limits and reading of failures as Rookery's own. */
function fetchThrough(send: Send, awaitRoom: AwaitRoom): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, { ...init, signal: undefined });
    const context = contexts.get(init!.signal!)!;
    const admit = async (json: string): Promise<string> => {
      if (MAY_HOLD_INDEX.test(json)) await awaitRoom(fromJson(json), context);
      return json;
    };
    const reply = await send({
      url: request.url,
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: request.body ? await request.text() : undefined,
      signal: context.signal,
      memory: context.memory,
    });
    if (reply.status >= 300) throw await httpFailure(reply);
    return request.headers.get('accept') === 'text/event-stream'
      ? new Response(bodyOf(reply, admit), { headers: { 'content-type': 'text/event-stream' } })
      : new Response(await admit(await reply.text()), { headers: { 'content-type': 'application/json' } });
  };
}

/**
 * The events as Rookery's own reader finds them, framed again for the SDK.
 * Reads only on demand, because a web stream that fails drops the chunks that it holds. `Readable.toWeb` reads ahead,
 * and on Node 20 it throws outside any promise when a chunk arrives after a cancel.
 */
function bodyOf(reply: HttpReply, admit: (json: string) => Promise<string>): ReadableStream<Uint8Array> {
  const events = eventsOf(reply);
  return new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const next = await events.next();
        if (next.done) controller.close();
        // To JSON, a line break is only white space.
        else controller.enqueue(Buffer.from(`data: ${(await admit(next.value)).replace(/[\r\n]/g, ' ')}\n\n`));
      },
      cancel: () => reply.release(),
    },
    { highWaterMark: 0 },
  );
}
