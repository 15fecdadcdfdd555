import { z } from 'zod';
import {
  bytes,
  handedOn,
  type Message,
  type Part,
  protoMessage,
  repeated,
  type StreamResponse,
  struct,
  type WireState,
} from '#protocol';
import { boxData, isFinal, unboxData } from './model.js';
import { taskWriter } from './task-writer.js';

/** The JSON form of A2A 0.3's protocol buffers, which its HTTP+JSON and gRPC bindings carry. */

const part = protoMessage({
  text: handedOn,
  file: protoMessage({
    fileWithUri: z.string().optional(),
    fileWithBytes: bytes.optional(),
    mimeType: z.string().optional(),
    name: z.string().optional(),
  }).optional(),
  data: protoMessage({ data: struct.default({}) }).nullish(),
  metadata: struct.optional(),
}).transform(({ text, file, data, metadata }) => ({
  text,
  raw: file?.fileWithBytes,
  url: file?.fileWithUri,
  filename: file?.name,
  mediaType: file?.mimeType,
  ...(data ? unboxData(data.data, metadata) : { metadata }),
}));

export function protoMessageSchema(maxParts: number) {
  return z
    .looseObject({ content: repeated(part, maxParts).refine((parts) => parts.length > 0, 'needs at least one part') })
    .transform(({ content, ...same }) => ({ ...same, parts: content }));
}

function writePart(part: Part) {
  const { text, raw, url, filename, mediaType, metadata } = part;
  if (text !== undefined) return { text, metadata };
  if (raw !== undefined || url !== undefined) {
    return { file: { fileWithBytes: raw, fileWithUri: url, mimeType: mediaType, name: filename }, metadata };
  }
  const boxed = boxData(part);
  return { data: { data: boxed.data }, metadata: boxed.metadata };
}

function writeMessage({ parts, referenceTaskIds: _notInThisVersion, ...same }: Message) {
  return { ...same, content: parts.map(writePart) };
}

export function protoState(state: WireState): string {
  return state.replace('CANCELED', 'CANCELLED');
}

const write = taskWriter({ part: writePart, message: writeMessage, state: protoState });

export const writeProtoTask = write.task;

export function writeProtoEvent(event: StreamResponse) {
  if ('task' in event) return { task: writeProtoTask(event.task) };
  if ('message' in event) return { message: writeMessage(event.message) };
  if ('artifactUpdate' in event) {
    return { artifactUpdate: { ...event.artifactUpdate, artifact: write.artifact(event.artifactUpdate.artifact) } };
  }
  const status = write.status(event.statusUpdate.status);
  return { statusUpdate: { ...event.statusUpdate, status, final: isFinal(event) } };
}
