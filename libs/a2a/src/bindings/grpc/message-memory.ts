import type { ServerHttp2Stream } from 'node:http2';
import { Metadata, ServerInterceptingCall, type ServerInterceptor, status } from '@grpc/grpc-js';
import type { Authenticator } from '#auth';
import { BODY_COPIES, flowInTurns, memoryBudgetOf, lackOfMemory, type Reservation } from '#capacity';
import type { Settings } from '#config';
import { Refusal } from '../refusal.js';

/** A message begins with a flag that says whether it is compressed, and its length. */
const PREFIX_BYTES = 5;
/** A compressed message is taken for the largest allowed, held in pieces and then whole. */
const INFLATED_COPIES = 2;
const SMALL_BYTES = 16 * 1024;

const reservations = new WeakMap<Metadata, Reservation>();

/**
 * grpc-js reads a whole message before any guard runs, so this charges it by its prefix, and by as much as its caller
 * will be charged: a refusal then comes before the upload, and not after it. A token that is not known yet stands in
 * for its caller.
 * Interceptors see only whole messages, which is why it needs the call's HTTP/2 stream.
 */
export function chargeMessages(settings: Settings, authenticator: Authenticator): ServerInterceptor {
  const budget = memoryBudgetOf(settings);
  return (_method, call) => {
    const { stream, metadata } = call as unknown as { stream: ServerHttp2Stream; metadata: Metadata };
    stream.prependOnceListener('data', (first: Buffer) => {
      const isPlain = first.length >= PREFIX_BYTES && first[0] === 0;
      const bytes = isPlain ? first.readUInt32BE(1) : settings.MAX_REQUEST_BYTES;
      // grpc-js itself refuses one that is too large.
      if (bytes <= SMALL_BYTES || bytes > settings.MAX_REQUEST_BYTES) return;
      const cost = bytes * (isPlain ? BODY_COPIES : INFLATED_COPIES);
      const token = metadata.get('authorization')[0]?.toString();
      const sender = authenticator.recall(token, Date.now())?.caller ?? {
        tenant: 'rookery:grpc',
        subject: token ?? '',
      };
      const memory = budget.tryReserve(sender, cost);
      if (memory) {
        reservations.set(metadata, memory);
        return void stream.once('close', () => memory.release());
      }
      const { codes, message, headers } = Refusal.of(lackOfMemory(budget, 0, cost));
      call.sendStatus({ code: status[codes.grpc], details: message, metadata: Metadata.fromHttp2Headers(headers) });
      // The rest of the message is dropped as it comes.
      flowInTurns(stream.removeAllListeners('data').resume());
    });
    return new ServerInterceptingCall(call);
  };
}

/** For when the message is charged to its caller instead. */
export function releaseMessage(metadata: Metadata): void {
  reservations.get(metadata)?.release();
}
