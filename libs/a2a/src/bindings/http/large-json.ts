import { setImmediate as nextRound } from 'node:timers/promises';
import { stringifyChunked } from '@discoveryjs/json-ext';
import type { Settings } from '#config';
import { Outline } from '#protocol';
import { drains } from '../event-stream.js';
import { type HttpResponse, rawResponse } from './messages.js';

const PIECE_SIZE = 256 * 1024;

/** Sends JSON piece by piece at the client's pace, so that its text is never held whole. A stalled client is cut off. */
export async function sendLargeJson(
  response: HttpResponse,
  body: unknown,
  mediaType: string,
  { STREAM_STALL_TIMEOUT }: Settings,
): Promise<void> {
  response.hijack?.();
  const client = rawResponse(response).writeHead(200, { ...response.getHeaders(), 'content-type': mediaType });
  try {
    for (const piece of piecesOf(body)) {
      if (client.destroyed) return;
      if (!client.write(...piece) && !(await drains(client, STREAM_STALL_TIMEOUT))) client.destroy();
      // Writes to a client that keeps up never wait, and so would let nobody else in.
      await nextRound();
    }
    client.end();
  } catch (error) {
    // The answer has begun, so it is too late for a refusal.
    client.destroy(error as Error);
  }
}

function* piecesOf(body: unknown): Iterable<[string, BufferEncoding]> {
  const outline = new Outline(body);
  for (const json of stringifyChunked(outline.value, { highWaterMark: PIECE_SIZE })) {
    for (const piece of outline.putBack(json)) {
      if (typeof piece === 'string') yield [piece, 'utf8'];
      else yield* piece.slices();
    }
  }
}
