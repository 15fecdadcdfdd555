import { memoryBudgetOf, type Party, RequestMemory } from '#capacity';
import type { Settings } from '#config';
import { onClosed } from '../event-stream.js';
import { type HttpResponse, rawResponse } from './messages.js';

/** Begins to charge a request to the memory budget. Whoever calls this calls `releaseOnceSent` too. */
export function chargeRequest(party: Party, settings: Settings): RequestMemory {
  return new RequestMemory(memoryBudgetOf(settings), party);
}

/** For when the request's work is over. A client that stops reading a large answer is cut off. */
export function releaseOnceSent(
  memory: RequestMemory | undefined,
  response: Pick<HttpResponse, 'raw'>,
  settings: Settings,
): void {
  if (!memory) return;
  const client = rawResponse(response);
  if (memory.isLarge && !client.writableFinished)
    client.setTimeout(settings.STREAM_STALL_TIMEOUT, () => client.destroy());
  onClosed(client, memory.release);
}
