/**
 * What a peer's error proves. Fallback is safe only if `unreachable`, `busy` and `refused` are never said of a request
 * that the peer may have acted on, so whatever is in doubt is `broken`.
 */
import { z } from 'zod';
import { isObject } from '#protocol';
import { PeerError } from '#registry';
import type { HttpReply } from './http-request.js';

/** A refusal of the credentials, which new ones may cure. */
export class Unauthenticated extends PeerError {}

/** The peer knows who calls, and does not allow it. */
export class Forbidden extends PeerError {}

/** The peer has no such operation, and so has started nothing. */
export class Unsupported extends PeerError {}

const METHOD_NOT_FOUND = -32601;
const UNSUPPORTED_OPERATION = -32004;
/** Method Not Allowed, Not Acceptable, Not Implemented. */
const UNSUPPORTED_STATUSES = new Set([405, 406, 501]);

/** Parse error, invalid request, unknown method, invalid parameters, and A2A's errors but for a bad agent response. */
const REFUSALS = new Set([
  -32700, -32600, -32601, -32602, -32001, -32002, -32003, -32004, -32005, -32007, -32008, -32009,
]);

const described = z.object({ code: z.unknown().optional(), message: z.string(), details: z.unknown().optional() });
/** JSON-RPC and A2A 1.0 over HTTP; A2A 0.3 over HTTP; a problem document. */
const errorBody = z.union([
  z.object({ error: described }).transform(({ error }) => error),
  described,
  z.object({ detail: z.string() }).transform(({ detail }) => ({ code: undefined, message: detail, details: [] })),
]);

function saysUnsupported({ code, details }: Omit<z.output<typeof described>, 'message'>): boolean {
  if (code === METHOD_NOT_FOUND || code === UNSUPPORTED_OPERATION) return true;
  return Array.isArray(details) && details.some((info) => isObject(info) && info.reason === 'UNSUPPORTED_OPERATION');
}

export function rpcFailure(error: unknown): PeerError {
  const { code, message } = described.safeParse(error).data ?? { message: 'an error with no message' };
  if (saysUnsupported({ code })) return new Unsupported('refused', message);
  return new PeerError(
    (typeof code === 'number' || typeof code === 'string') && REFUSALS.has(Number(code)) ? 'refused' : 'broken',
    message,
  );
}

export async function httpFailure(reply: HttpReply): Promise<PeerError> {
  const { status } = reply;
  const body = await reply
    .text()
    .then((text) => errorBody.parse(JSON.parse(text)))
    .catch(() => undefined);
  const message = body ? `${body.message} (HTTP ${status})` : `The peer answered HTTP ${status}`;
  const retryAfterMs = parseRetryAfter(reply.headers['retry-after']);

  // A proxy also answers 503 for a request that it passed on. Only a server that sheds load says when to return.
  if (status === 429 || (status === 503 && retryAfterMs !== undefined)) {
    return new PeerError('busy', message, retryAfterMs);
  }
  if (status === 401) return new Unauthenticated('refused', message);
  if (status === 403) return new Forbidden('refused', message);
  // Something answers at the address, but it is not the agent: addresses are reused.
  const isStranger = typeof body?.code !== 'number' || body.code === METHOD_NOT_FOUND;
  if (status === 404 && isStranger) return new Unsupported('unreachable', message);
  if (UNSUPPORTED_STATUSES.has(status) || (body && saysUnsupported(body))) return new Unsupported('refused', message);
  if (status >= 500 || status === 408) return new PeerError('broken', message, retryAfterMs);
  return new PeerError(
    'refused',
    status < 400 ? `The peer redirects (HTTP ${status}), which is not followed` : message,
  );
}

/** Seconds, or a date. */
export function parseRetryAfter(header: string | undefined, now = Date.now()): number | undefined {
  if (typeof header !== 'string') return undefined;
  const delay = /^\s*\d+(\.\d+)?\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}

/** INVALID_ARGUMENT, NOT_FOUND, ALREADY_EXISTS, FAILED_PRECONDITION. */
const GRPC_REFUSALS = new Set([3, 5, 6, 9]);

export function grpcFailure(status: number, message: string): PeerError {
  if (status === 16) return new Unauthenticated('refused', message);
  if (status === 7) return new Forbidden('refused', message);
  if (status === 12) return new Unsupported('refused', message);
  if (GRPC_REFUSALS.has(status)) return new PeerError('refused', message);
  // grpc-js gives UNAVAILABLE for a dropped connection too, and RESOURCE_EXHAUSTED for a reply that is too large.
  // It has no finer code, so here alone the message decides.
  if (status === 14 && /No connection established|Name resolution failed/.test(message)) {
    return new PeerError('unreachable', message);
  }
  return new PeerError(status === 8 && !/message|memory|bandwidth/i.test(message) ? 'busy' : 'broken', message);
}

/** Once a peer has answered with an event it has started, whatever it says next. */
export function afterStart(error: unknown): unknown {
  return error instanceof PeerError && error.kind !== 'broken' ? new PeerError('broken', error.message) : error;
}
