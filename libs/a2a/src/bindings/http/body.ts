import { isUtf8 } from 'node:buffer';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { onRequestHookHandler } from 'fastify';
import { flowInTurns, LARGE_WORK_BYTES, type RequestMemory, turnForLargeWork, weighJson } from '#capacity';
import type { Settings } from '#config';
import { ObjectBudget, pruneJson } from '#protocol';
import { Refusal } from '../refusal.js';
import { headerOf, type HttpRequest, rawRequest } from './messages.js';

/** A media type that none of the app's body parsers takes. */
export const UNREAD = 'application/vnd.rookery.unread';
const DECLARED_TYPE = 'rookery-content-type';
/** Whatever so short a body weighs, every request is charged about as much. */
const UNWEIGHED_LENGTH = 512;

/**
 * Hides a body from the app's parsers. They have their own size limit, reject `__proto__` keys, word errors in their
 * own way, and run before the token is checked.
 */
export function setBodyAside(headers: IncomingHttpHeaders): void {
  headers[DECLARED_TYPE] = headers['content-type'];
  headers['content-type'] = UNREAD;
}

/** The same, as a hook of a Fastify route. */
export const setBodyAsideHook: onRequestHookHandler = (request, _reply, done) => {
  setBodyAside(request.raw.headers);
  done();
};

export function declaredType(request: HttpRequest): string {
  return headerOf(request, DECLARED_TYPE) ?? '';
}

/** Gives `undefined` for an empty body. */
export async function readJson(request: HttpRequest, memory: RequestMemory, settings: Settings): Promise<unknown> {
  const body = await readBody(rawRequest(request), settings.MAX_REQUEST_BYTES, memory, settings);
  if (body.length === 0) return undefined;
  if (!/^application\/(a2a\+)?json\s*(;|$)/i.test(declaredType(request))) {
    throw new Refusal('NotJson', 'Content-Type must be application/json or application/a2a+json');
  }
  const isLarge = body.length >= LARGE_WORK_BYTES;
  if (isLarge) await turnForLargeWork();
  if (!isUtf8(body)) throw new Refusal('ParseError', 'The body is not UTF-8');
  const text = body.toString().replace(/^\uFEFF/, '');
  // One level past the limit, inside JSON-RPC's envelope.
  const pruned = pruneJson(text, settings.MAX_JSON_DEPTH + 2, new ObjectBudget(settings.MAX_JSON_OBJECTS));
  if (pruned.length > UNWEIGHED_LENGTH) memory.parsing(weighJson(pruned) - body.length);
  if (!isLarge) return parse(pruned);
  const value = await turnForLargeWork().then(() => parse(pruned));
  // The caller goes on to validate the value, and to write it as JSON again.
  await turnForLargeWork();
  return value;
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Refusal('ParseError', `The body is not valid JSON: ${(error as SyntaxError).message}`);
  }
}

/** A body whose length is declared is charged before any of it is read, and another as it grows. */
export function readBody(
  request: IncomingMessage,
  limit: number,
  memory: RequestMemory,
  settings: Settings,
): Promise<Buffer> {
  const tooLarge = () => new Refusal('TooLarge', `The request body is larger than ${limit} bytes`);
  const cutOff = () => new Refusal('InvalidRequest', 'The request body was cut off');
  const declared = Number(request.headers['content-length'] ?? 0);
  if (declared >= LARGE_WORK_BYTES || request.headers['transfer-encoding']) flowInTurns(request);
  if (declared > limit) return Promise.reject(tooLarge());
  if (request.destroyed) return Promise.reject(cutOff());

  return new Promise((resolve, reject) => {
    let stalled: NodeJS.Timeout | undefined;
    // One growing buffer, since a list of chunks would cost far more than its bytes if they came one at a time.
    let body: Buffer | undefined;
    let size = 0;
    const watch = () => {
      if (memory.isLarge)
        (stalled ??= setTimeout(() => request.destroy(cutOff()), settings.STREAM_STALL_TIMEOUT)).refresh();
    };
    const take = (chunk: Buffer) => {
      const needed = size + chunk.length;
      try {
        if (needed > limit) throw tooLarge();
        if (declared === 0) memory.reading(chunk.length);
      } catch (error) {
        request.off('data', take);
        clearTimeout(stalled);
        body = undefined;
        return reject(error as Error);
      }
      if (body && needed > body.length) body = grown(body, declared || Math.min(limit, needed * 2));
      if (body) chunk.copy(body, size);
      body ??= chunk;
      size = needed;
      watch();
    };
    memory.reading(declared);
    watch();
    request.on('data', take);
    request.on('end', () => {
      clearTimeout(stalled);
      resolve(body?.subarray(0, size) ?? Buffer.alloc(0));
      // The listeners live as long as the request does.
      body = undefined;
    });
    request.on('error', () => {
      clearTimeout(stalled);
      reject(cutOff());
    });
  });
}

/** Unlike `Buffer.concat`, it does not fill the rest with zeros. */
function grown(bytes: Buffer, length: number): Buffer {
  const larger = Buffer.allocUnsafe(length);
  bytes.copy(larger);
  return larger;
}
