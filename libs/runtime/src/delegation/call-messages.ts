import type { Message, Metadata, Part } from '#protocol';
import type { Peer } from '#registry';
import type { Attempt, CallRecord } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { retryIn } from '../log/retry-request.js';
import type { ConnectionPlan } from './child-connection.js';
import type { Parent } from './parent.js';

/** Whether the parent is a retry that may repeat what an `unknown` skill did. */
export function isForced({ execution }: Parent): boolean {
  return retryIn(execution.record.opening.message)?.force ?? false;
}

/** The message that starts the child of an attempt. */
export function openingOf(
  parent: Parent,
  peer: Peer,
  { messageId, contextId, retryOf }: Attempt,
  parts: Part[],
  given?: Metadata,
): Message {
  const { language } = parent.task;
  const metadata: Metadata = given ? { ...given, skill: peer.skill } : { skill: peer.skill };
  if (retryOf) Object.assign(metadata, { retryOf, force: isForced(parent) });
  if (language !== 'en' && !parts.some(({ text }) => text !== undefined)) metadata.language = language;
  return { messageId, role: 'ROLE_USER', contextId, parts, metadata };
}

/** The answer to the child's question, if one is still to be sent. */
export function pendingAnswerOf(
  record: CallRecord,
  { messageId, taskId, contextId }: Attempt,
): ConnectionPlan['answer'] {
  const { answered, answer: parts, answerMetadata: metadata, questionKey, restless } = record;
  return (
    parts && {
      message: { messageId: keyOf(messageId, answered), role: 'ROLE_USER', taskId, contextId, parts, metadata },
      questionKey,
      restless,
    }
  );
}
