import type { Metadata } from '#protocol';

/** The keys with which Rookery speaks about one task, and which would be untrue of another. */
const OWN_KEYS = new Set([
  'waitingFor',
  'questionId',
  'done',
  'error',
  'skill',
  'agent',
  'chosenBy',
  'retryOf',
  'force',
]);

/** The metadata of a question or an answer that goes with it between a caller and a child. */
export function passedOn(metadata: Metadata = {}): Metadata | undefined {
  const entries = Object.entries(metadata).filter(([key]) => !OWN_KEYS.has(key));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
