import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import {
  type ApprovalDecision,
  type ApprovalOptions,
  type Callback,
  type CallbackOptions,
  type Duration,
  millisecondsOf,
  TaskFailure,
} from '#agent';
import { copyJson } from '#protocol';
import { keyOf } from '../log/keys.js';
import type { TaskRecord } from '../log/task-record.js';
import { postSchemaOf } from './callback-schema.js';
import type { Waits } from './waits.js';

const MOST_SHOWN_BYTES = 64 * 1024;

/** The row of a callback is found by a digest of its secret. */
export const callbackId = (token: string): string => keyOf('callback', token);

export function timeAfter(duration: Duration | undefined): string | undefined {
  return duration === undefined ? undefined : new Date(Date.now() + millisecondsOf(duration)).toISOString();
}

/** A date has the limit of a duration. Times are compared as text, which a year of more than four digits would break. */
function timeOf(date: Date): string {
  millisecondsOf(Math.max(0, date.getTime() - Date.now()));
  return date.toISOString();
}

export async function sleep(waits: Waits, key: string, until: Duration | Date): Promise<void> {
  const entry = await waits.begin(key, () => ({
    kind: 'sleep',
    until: until instanceof Date ? timeOf(until) : timeAfter(until ?? NaN),
  }));
  await waits.resolution(entry);
}

export async function callback<Payload>(
  waits: Waits,
  key: string,
  { schema, timeout }: CallbackOptions<Payload>,
  urlOf: (token: string) => string,
): Promise<Callback<Payload>> {
  const entry = await waits.begin(key, () => {
    const token = randomBytes(32).toString('base64url');
    return { kind: 'callback', until: timeAfter(timeout), id: callbackId(token), token };
  });
  await waits.publish(entry, {
    key,
    body: schema ? postSchemaOf(schema) : {},
  });

  const wait = async (): Promise<Payload | undefined> => {
    const { event } = await waits.resolution(entry);
    if (!event || !schema) return copyJson(event?.value) as Payload | undefined;
    // The POST was checked only against what JSON Schema can state.
    const { data, error } = schema.safeParse(event.value);
    if (error)
      throw new TaskFailure(`The callback "${key}" was sent data that does not fit: ${z.prettifyError(error)}`, {
        code: 'invalid_callback',
      });
    return data;
  };
  let outcome: Promise<Payload | undefined> | undefined;
  return { url: urlOf(entry.token!), wait: () => (outcome ??= wait()) };
}

/** A decision is bound to what was shown: if a rerun would show something else, it asks anew. */
export async function approval(
  waits: Waits,
  record: TaskRecord,
  key: string,
  { text, data, scope, timeout }: ApprovalOptions,
): Promise<ApprovalDecision> {
  const shown = JSON.stringify({ text, data });
  if (!text || !/^\S+$/.test(scope ?? '') || shown.length > MOST_SHOWN_BYTES) {
    throw new TaskFailure(
      `The approval "${key}" needs one scope, and a text and data of at most ${MOST_SHOWN_BYTES} bytes`,
      { code: 'invalid_approval' },
    );
  }
  const waitKey = actedOn(record, key) ?? `${key}@${keyOf(shown, scope).slice(0, 13)}`;
  const entry = await waits.begin(waitKey, () => ({
    kind: 'approval',
    until: timeAfter(timeout),
    id: keyOf(record.row.id, waitKey),
  }));
  await waits.publish(entry, { key, scope, body: { text, data } });
  const { event } = await waits.resolution(entry);
  return event ? (copyJson(event.value) as ApprovalDecision) : { outcome: 'expired' };
}

/** The wait of a decision that effects have followed. It stands, since a rerun must take the path that they took. */
function actedOn({ replayEntries }: TaskRecord, key: string): string | undefined {
  const lastEffect = replayEntries.findLastIndex(
    (entry) => entry.type === 'call' || ('effect' in entry && entry.effect),
  );
  const decided = replayEntries.findLast(
    (entry, position) => position < lastEffect && entry.type === 'resolved' && entry.key.replace(/@[^@]*$/, '') === key,
  );
  return decided?.type === 'resolved' ? decided.key : undefined;
}
