/** What a foreign agent's answers must be before Rookery stores them. Defaults restore what ProtoJSON leaves out. */
import { z } from 'zod';
import { checkJsonLimits, WIRE_STATES } from '#protocol';
import { PeerError } from '#registry';

/** ProtoJSON may write an absent field as null. */
function optional<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess((value) => value ?? undefined, schema.optional()).optional();
}

/** Not `z.record`, which would copy the object and lose a key named `__proto__`. */
const metadata = optional(
  z.custom<Record<string, unknown>>((value) => typeof value === 'object' && !Array.isArray(value)),
);
const id = z.string().min(1).max(1024);
const contextId = z.string().max(1024).default('');

const parts = z
  .array(
    z.object({
      text: optional(z.string()),
      raw: optional(z.string()),
      url: optional(z.string()),
      data: z.unknown().optional(),
      filename: optional(z.string()),
      mediaType: optional(z.string()),
      metadata,
    }),
  )
  .default([]);

const message = z.object({
  messageId: z.string().default(''),
  role: z.enum(['ROLE_USER', 'ROLE_AGENT']).catch('ROLE_AGENT'),
  parts,
  contextId: optional(contextId),
  taskId: optional(z.string().max(1024)),
  metadata,
  extensions: optional(z.array(z.string())),
  referenceTaskIds: optional(z.array(z.string())),
});

const artifact = z.object({
  artifactId: z.string().default('result'),
  parts,
  name: optional(z.string()),
  description: optional(z.string()),
  metadata,
  extensions: optional(z.array(z.string())),
});

const status = z.object({
  // A state that the agent itself does not know is not an outcome.
  state: z.preprocess(
    (state) => (state === undefined || state === 'TASK_STATE_UNSPECIFIED' ? WIRE_STATES.working : state),
    z.enum(WIRE_STATES),
  ),
  message: optional(message),
  timestamp: optional(z.string()),
});

const task = z.object({
  id,
  contextId,
  status,
  artifacts: optional(z.array(artifact)),
  history: optional(z.array(message)),
  metadata,
});

const flag = optional(z.boolean());
const sent = z.union([z.object({ task }), z.object({ message })]);

export const EVENT = z.union([
  sent,
  z.object({ statusUpdate: z.object({ taskId: id, contextId, status, metadata }) }),
  z.object({ artifactUpdate: z.object({ taskId: id, contextId, artifact, append: flag, lastChunk: flag, metadata }) }),
]);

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
  if (!result.success) throw new PeerError('broken', 'The answer is not a valid A2A task, message or update');
  return result.data;
}

/** Gives nothing for what is not JSON. */
export function readDocument(text: string, maxDepth: number): unknown {
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    return undefined;
  }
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
