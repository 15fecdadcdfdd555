/** gRPC through the official SDK, with each reply charged before it is decoded. This file is loaded on demand. */
import { randomUUID } from 'node:crypto';
import { AgentCard } from '@a2a-js/sdk';
import type { RequestOptions, Transport as SdkClient } from '@a2a-js/sdk/client';
import {
  credentials,
  InterceptingCall,
  type Interceptor,
  type Metadata,
  status,
  type StatusObject,
} from '@grpc/grpc-js';
import type { Reservation } from '#capacity';
import { portOf } from '#config';
import { ReplyMemory } from '../transport/reply-memory.js';
import { decodeWithin } from './limited-decoder.js';
import { metadataSlack } from './metadata-slack.js';

export type CallOptions = Required<Pick<RequestOptions, 'signal' | 'serviceParameters'>>;

export interface ChargedReply {
  /** What stopped the reading. The SDK itself reports only that the call was canceled. */
  failure?: unknown;
  /** For when the call is over. */
  close(): void;
}

/** Of a call's options, the SDK passes only the metadata on to an interceptor. This key is taken out again there. */
const CALL_KEY = 'rookery-call';
const calls = new Map<string, { reply: ChargedReply; memory: ReplyMemory; signal: AbortSignal }>();

export async function grpcClient(url: URL, protocol: string): Promise<SdkClient> {
  const endpoint = `dns:///${url.hostname}:${portOf(url)}`;
  const options = {
    grpcChannelCredentials: url.protocol === 'https:' ? credentials.createSsl() : credentials.createInsecure(),
    grpcCallOptions: { interceptors: [chargeReplies] },
  };
  if (protocol === '0.3') {
    const { LegacyGrpcTransport } = await import('@a2a-js/sdk/compat/v0_3/client/grpc');
    return new LegacyGrpcTransport({ endpoint, ...options });
  }
  const { GrpcTransportFactory } = await import('@a2a-js/sdk/client/grpc');
  return new GrpcTransportFactory(options).create(endpoint, AgentCard.fromJSON({}));
}

/** For the call that is about to be made with `options`. Without its task's `memory`, it gets some of its own. */
export function chargeReply(
  options: CallOptions,
  memory: Reservation | undefined,
  open: () => Reservation,
): ChargedReply {
  const key = (options.serviceParameters[CALL_KEY] = randomUUID());
  const reservation = memory ?? open();
  const close = (): void => {
    calls.delete(key);
    if (!memory) reservation.release();
  };
  const reply = { close };
  calls.set(key, { reply, memory: new ReplyMemory(reservation), signal: options.signal });
  return reply;
}

/** grpc-js reads a stream's next message only once the last was passed on, so waiting for room holds the peer back. */
const chargeReplies: Interceptor = (options, nextCall) => {
  const { responseDeserialize: decode } = options.method_definition;
  // The definition is this call's own, and grpc-js would ignore a changed copy.
  options.method_definition.responseDeserialize = (bytes) => bytes;
  const call = nextCall(options);
  return new InterceptingCall(call, {
    start(metadata, reader, next) {
      const { reply, memory, signal } = calls.get(String(metadata.get(CALL_KEY)[0]))!;
      metadata.remove(CALL_KEY);
      let passedOn = Promise.resolve();
      next(metadata, {
        onReceiveMetadata: (received: Metadata) => reader.onReceiveMetadata(received),
        onReceiveMessage(bytes: Buffer | null) {
          passedOn = passedOn
            .then(() => bytes && memory.decode(bytes.length, (fields) => decodeWithin(fields, bytes, decode), signal))
            .then(async (message) => {
              await memory.grow(metadataSlack(message), signal);
              reader.onReceiveMessage(message);
            })
            .catch((error: unknown) => {
              reply.failure ??= error;
              call.cancelWithStatus(status.CANCELLED, 'The reply was not read');
            });
        },
        onReceiveStatus(ending: StatusObject) {
          void passedOn.then(() =>
            reader.onReceiveStatus(reply.failure ? { ...ending, code: status.CANCELLED } : ending),
          );
        },
      });
    },
  });
};
