import { z } from 'zod';
import type { WaitingFor } from '#agent';
import { isWaiting, stateOf, type TaskStatus } from '#protocol';

export const MOST_LISTED_WAITS = 20;

const name = z.string().max(1024);
const listSchema = z
  .array(
    z.object({
      kind: z.enum(['question', 'sleep', 'callback', 'approval']),
      key: name,
      agent: name,
      until: z.iso.datetime().optional(),
    }),
  )
  .max(MOST_LISTED_WAITS);

/** What a status says that its task waits for. A question with nothing beside it lists nothing. */
export function waitingFor({ message }: TaskStatus): WaitingFor[] {
  const listed = message?.metadata?.waitingFor;
  return listed === undefined ? [] : (listSchema.safeParse(listed).data ?? []);
}

/** Whether the task waits for a message from its caller. One that waits for an approval is `auth-required` too. */
export function asksCaller(status: TaskStatus): boolean {
  return isWaiting(stateOf(status.state)) && (waitingFor(status)[0]?.kind ?? 'question') === 'question';
}

const LONG_WAIT_MS = 10_000;

/** Whether nothing that the task waits for is sure to end soon, so that a request should not stay open for it. */
export function waitsLong(status: TaskStatus): boolean {
  const waits = waitingFor(status);
  return (
    waits.length > 0 && waits.every(({ until }) => until === undefined || Date.parse(until) - Date.now() > LONG_WAIT_MS)
  );
}
