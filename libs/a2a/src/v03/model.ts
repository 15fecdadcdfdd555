import { z } from 'zod';
import {
  bytes,
  isAtRest,
  isObject,
  type Message,
  type Metadata,
  type Part,
  protoMessage,
  repeated,
  stateOf,
  type StreamResponse,
  struct,
  type Task,
} from '#protocol';
import { taskWriter } from './task-writer.js';

/** A2A 0.3's JSON objects, as JSON-RPC and webhooks carry them. */

/** 0.3 data is always an object. The official SDKs box any other value as `{ value }`, and mark the part with this. */
const BOXED = 'data_part_compat';

export function boxData({ data, metadata }: Part): { data: Metadata; metadata?: Metadata } {
  return isObject(data) ? { data, metadata } : { data: { value: data }, metadata: { ...metadata, [BOXED]: true } };
}

export function unboxData(data: Metadata, metadata: Metadata | undefined): Part {
  if (metadata?.[BOXED] !== true || !('value' in data)) return { data, metadata };
  const { [BOXED]: _mark, ...rest } = metadata;
  return { data: data.value, metadata: Object.keys(rest).length > 0 ? rest : undefined };
}

const metadata = struct.optional();

const file = protoMessage({
  bytes: bytes.optional(),
  uri: z.string().optional(),
  name: z.string().optional(),
  mimeType: z.string().optional(),
}).refine(({ bytes, uri }) => (bytes === undefined) !== (uri === undefined), 'must hold one of bytes and uri');

/** `kind` has a default in 0.3's schema, so a part may come without one. */
const part = protoMessage({
  kind: z.enum(['text', 'file', 'data']).optional(),
  text: z.string().optional(),
  file: file.optional(),
  data: struct.nullish(),
  metadata,
})
  .refine((given) => !given.kind || given[given.kind] != null, 'lacks the field that its kind names')
  .transform(({ text, file, data, metadata }): Part => {
    const content = { text, raw: file?.bytes, url: file?.uri, filename: file?.name, mediaType: file?.mimeType };
    return { ...content, ...(data ? unboxData(data, metadata) : { metadata }) };
  });

const role = z.enum(['user', 'agent']).transform((name) => `ROLE_${name.toUpperCase()}`);

/** Reads what differs from 1.0, and leaves the other fields for 1.0's validation. */
export function messageSchema(maxParts: number) {
  return z.looseObject({ kind: z.literal('message').optional(), role, parts: repeated(part, maxParts) });
}

function writePart(part: Part) {
  const { text, raw, url, filename, mediaType, metadata } = part;
  if (text !== undefined) return { kind: 'text', text, metadata };
  if (raw === undefined && url === undefined) return { kind: 'data', ...boxData(part) };
  return { kind: 'file', file: { bytes: raw, uri: url, name: filename, mimeType: mediaType }, metadata };
}

export function writeMessage(message: Message) {
  const role = message.role === 'ROLE_USER' ? 'user' : 'agent';
  return { kind: 'message', ...message, role, parts: message.parts.map(writePart) };
}

const write = taskWriter({ part: writePart, message: writeMessage, state: stateOf });

export const writeTask = (task: Task) => ({ kind: 'task', ...write.task(task) });

/** A 0.3 stream ends when the task comes to rest, and says so in its last event. */
export function isFinal(event: StreamResponse): boolean {
  return 'statusUpdate' in event && isAtRest(stateOf(event.statusUpdate.status.state));
}

export function writeEvent(event: StreamResponse) {
  if ('task' in event) return writeTask(event.task);
  if ('message' in event) return writeMessage(event.message);
  if ('artifactUpdate' in event) {
    const artifact = write.artifact(event.artifactUpdate.artifact);
    return { kind: 'artifact-update', ...event.artifactUpdate, artifact };
  }
  const status = write.status(event.statusUpdate.status);
  return { kind: 'status-update', ...event.statusUpdate, status, final: isFinal(event) };
}
