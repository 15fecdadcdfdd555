/**
 * Reads a foreign agent's answers liberally, into the one form that Rookery stores. Defaults restore what ProtoJSON
 * leaves out. Content that cannot be read is an error, and is never left out.
 */
import { z } from 'zod';
import { type Artifact, checkJsonLimits, fromJson, isObject, type Part, protoMessage, WIRE_STATES } from '#protocol';
import { PeerError } from '#registry';
import { readStatus, withoutThoughts, withoutToolCalls, withoutTools } from './adk.js';

/** Not `z.record`, which would copy the object and lose a key named `__proto__`. */
const metadata = z.custom<Record<string, unknown>>(isObject).optional();
const text = z.string().optional();
const id = z.string().max(1024);
const contextId = id.default('');
const strings = z.array(z.string()).optional();
const flag = z.boolean().optional();

/** The fields that say something about content, and hold none. */
const DESCRIPTIVE =
  /^(kind|type|role|name|description|filename|media_?type|metadata|extensions|index|append|last_?chunk|\w*ids?)$/i;

/** Refuses an object that has none of the fields that hold its content, and has some other field instead. */
function holding<Schema extends z.ZodType>(fields: string[], schema: Schema) {
  return z.preprocess((given, context) => {
    if (!isObject(given) || fields.some((field) => given[field] != null)) return given;
    const other = Object.keys(given).find((key) => given[key] != null && !DESCRIPTIVE.test(key));
    if (other !== undefined) context.addIssue(`has "${other.slice(0, 40)}" in place of ${fields.join(' or ')}`);
    return given;
  }, schema);
}

/** 0.3's form of a file, which servers of 1.0 also send. */
const file = holding(['bytes', 'uri'], protoMessage({ bytes: text, uri: text, name: text, mimeType: text }));

const part = holding(
  ['text', 'data', 'raw', 'url', 'file'],
  protoMessage({
    text,
    raw: text,
    url: text,
    data: z.unknown().optional(),
    file: file.optional(),
    filename: text,
    mediaType: text,
    metadata,
  }),
).transform(({ text, raw, url, data, file, ...about }): Part[] => {
  const described = file ? { filename: file.name, mediaType: file.mimeType, ...about } : about;
  const bodies = Object.entries({ text, raw: raw ?? file?.bytes, url: url ?? file?.uri, data });
  const given = bodies.filter(([, body]) => body !== undefined);
  // A server that writes out every field means nothing by null or "", if another has content.
  const filled = given.filter(([, body]) => body !== null && body !== '');
  // A part holds one thing, so one that holds several becomes several.
  return (filled.length > 0 ? filled : given.slice(0, 1)).map(([field, body]) => ({ [field]: body, ...described }));
});

const parts = z
  .array(part)
  .default([])
  .transform((all) => withoutThoughts(all.flat()));

const message = holding(
  ['parts'],
  protoMessage({
    messageId: z.string().default(''),
    role: z
      .unknown()
      .optional()
      .transform((role) => (role === 'ROLE_USER' || role === 'user' || role === 1 ? 'ROLE_USER' : 'ROLE_AGENT')),
    parts,
    contextId: id.optional(),
    taskId: id.optional(),
    metadata,
    extensions: strings,
    referenceTaskIds: strings,
  }),
);

const UNNAMED = 'unnamed';

const artifact = holding(
  ['parts'],
  protoMessage({
    artifactId: z.string().default(UNNAMED),
    parts: parts.transform(withoutToolCalls),
    name: text,
    description: text,
    metadata,
    extensions: strings,
  }),
);

/** Artifacts with the same id, or with none, would replace each other. */
function keptApart(artifacts: Artifact[]): Artifact[] {
  const seen = new Set<string>();
  return artifacts.map((each, index) => {
    const artifactId = seen.has(each.artifactId) ? `${each.artifactId}#${index}` : each.artifactId;
    seen.add(artifactId);
    return { ...each, artifactId };
  });
}

/** Takes a state as either version writes it. One that the agent itself does not know is not an outcome. */
const state = z
  .string()
  .default('unspecified')
  .transform((written) => {
    const name = written.toUpperCase().replaceAll('-', '_').replace('TASK_STATE_', '').replace('CANCELLED', 'CANCELED');
    return name === 'UNSPECIFIED' || name === 'UNKNOWN' ? WIRE_STATES.working : `TASK_STATE_${name}`;
  })
  .pipe(z.enum(WIRE_STATES));

const status = protoMessage({ state, message: message.optional(), timestamp: text }).transform(readStatus);

const task = protoMessage({
  id,
  contextId,
  status,
  artifacts: z.array(artifact).transform(keptApart).optional(),
  history: z.array(message.transform(withoutTools)).optional(),
  metadata,
});

const statusUpdate = protoMessage({ taskId: id, contextId, status, metadata });
const artifactUpdate = protoMessage({ taskId: id, contextId, artifact, append: flag, lastChunk: flag, metadata })
  // With no id, an artifact cannot say which one it replaces.
  .transform((update) => (update.artifact.artifactId === UNNAMED ? { append: true, ...update } : update));

/** 0.3 puts no wrapper around an event, and some servers of 1.0 put none either. */
function wrapped(given: unknown): unknown {
  if (!isObject(given)) return given;
  if (given.artifact) return { artifactUpdate: given };
  if (isObject(given.status)) return given.id ? { task: given } : { statusUpdate: given };
  return given.parts ? { message: given } : given;
}

function oneOf<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const fields = Object.entries(shape).map(([name, schema]) => [name, schema.optional()]);
  return z
    .preprocess(wrapped, protoMessage(Object.fromEntries(fields) as Shape))
    .refine(
      (event) => Object.keys(event).length === 1,
      `expected one of ${Object.keys(shape).join(', ')}`,
    ) as z.ZodType<{ [Name in keyof Shape]: Record<Name, z.output<Shape[Name]>> }[keyof Shape]>;
}

const sent = oneOf({ task, message });

export const EVENT = oneOf({ task, message, statusUpdate, artifactUpdate });

export const RESPONSES = {
  SendMessage: sent,
  GetTask: task,
  CancelTask: task,
  ListTasks: z.object({
    tasks: z.array(task).default([]),
    nextPageToken: z.string().default(''),
    pageSize: z.number().default(0),
    totalSize: z.number().default(0),
  }),
};

export function checkAnswer<Answer>(schema: z.ZodType<Answer>, answer: unknown, maxDepth: number): Answer {
  checkLimits(answer, maxDepth);
  const result = schema.safeParse(answer);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues as [z.core.$ZodIssue];
  const problem = [z.core.toDotPath(path), message].filter(Boolean).join(': ');
  throw new PeerError('broken', `The answer is not a valid A2A task, message or update: ${problem}`);
}

/** Gives nothing for what is not JSON. */
export function readDocument(text: string, maxDepth: number): unknown {
  const document = fromJson(text);
  checkLimits(document, maxDepth);
  return document;
}

function checkLimits(answer: unknown, maxDepth: number): void {
  try {
    checkJsonLimits(answer, maxDepth);
  } catch (error) {
    throw new PeerError('broken', `The answer cannot be stored. ${(error as Error).message}`);
  }
}
