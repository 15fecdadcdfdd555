import { Metadata, status, type StatusObject } from '@grpc/grpc-js';
import type { Refusal } from '../refusal.js';
import { bytes, int32, message, type MessageCodec, string } from './codec.js';

const DETAILS: Record<string, MessageCodec> = {
  'type.googleapis.com/google.rpc.ErrorInfo': message({ reason: [1, string], domain: [2, string] }),
  'type.googleapis.com/google.rpc.BadRequest': message({
    fieldViolations: [1, [message({ field: [1, string], description: [2, string] })]],
  }),
};

const Status = message({
  code: [1, int32],
  message: [2, string],
  details: [3, [message({ typeUrl: [1, string], value: [2, bytes] })]],
});

/** Trailers have little room, and a message may quote the caller. */
const MAX_MESSAGE_LENGTH = 500;

export function statusOf(refusal: Refusal): StatusObject {
  const code = status[refusal.codes.grpc];
  const text = refusal.message.slice(0, MAX_MESSAGE_LENGTH);
  const details = refusal.details.map((detail) => ({
    typeUrl: detail['@type'],
    value: DETAILS[detail['@type']]?.encode(detail).toString('base64'),
  }));
  const metadata = Metadata.fromHttp2Headers(refusal.headers);
  metadata.set('grpc-status-details-bin', Status.encode({ code, message: text, details }));
  return { code, details: text, metadata };
}
