import { pipeline } from 'node:stream/promises';
import { stringifyChunked } from '@discoveryjs/json-ext';
import { FilesAside } from '#protocol';
import { type HttpResponse, rawResponse } from './messages.js';

const PIECE_SIZE = 256 * 1024;

/** Sends JSON piece by piece at the client's pace, so that its text is never held whole. */
export function sendLargeJson(response: HttpResponse, body: unknown, mediaType: string): void {
  response.hijack?.();
  const client = rawResponse(response).writeHead(200, { ...response.getHeaders(), 'content-type': mediaType });
  // It fails only when the client has gone.
  pipeline(piecesOf(body), client).catch(() => {});
}

function* piecesOf(body: unknown): Iterable<string> {
  const aside = new FilesAside();
  for (const json of stringifyChunked(body, { replacer: aside.replacer, highWaterMark: PIECE_SIZE }))
    yield* aside.putBack(json);
}
