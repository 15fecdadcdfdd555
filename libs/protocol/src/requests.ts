import { z } from 'zod';
import { bytes, integer, protoEnum, protoMessage, repeated, struct } from './proto-json.js';

export type Limits = Record<'MAX_PARTS' | 'MAX_IDENTIFIER_LENGTH', number>;

export const ROLES = ['ROLE_USER', 'ROLE_AGENT'] as const;

/** In the order of their numbers. */
export const TASK_STATES = [
  'TASK_STATE_SUBMITTED',
  'TASK_STATE_WORKING',
  'TASK_STATE_COMPLETED',
  'TASK_STATE_FAILED',
  'TASK_STATE_CANCELED',
  'TASK_STATE_INPUT_REQUIRED',
  'TASK_STATE_REJECTED',
  'TASK_STATE_AUTH_REQUIRED',
] as const;

const MAX_WEBHOOK_FIELD = 8192;

/** What PostgreSQL can hold in a column: no U+0000, and no half of a surrogate pair. */
const storable = z.string().regex(/^[^\0\p{Surrogate}]*$/u, 'must be well-formed text without U+0000');

const headerValue = z
  .string()
  .max(MAX_WEBHOOK_FIELD, { abort: true })
  .regex(/^[\x20-\x7e]*$/, 'must be printable ASCII, since it is sent in a header');

const webhookUrl = z
  .string()
  .max(MAX_WEBHOOK_FIELD, { abort: true })
  .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), { error: 'expected an http(s) URL', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'give credentials in `authentication` instead');

const part = protoMessage({
  text: z.string().optional(),
  raw: bytes.optional(),
  url: z
    .string()
    .refine((url) => URL.canParse(url), 'expected a URL')
    .optional(),
  data: z.unknown().optional(),
  filename: z.string().optional(),
  mediaType: z.string().optional(),
  metadata: struct.optional(),
}).refine(
  ({ text, raw, url, data }) => [text, raw, url, data].filter((content) => content !== undefined).length === 1,
  'must hold exactly one of text, raw, url and data',
);

/** The parameters of A2A 1.0's operations. Every binding and version passes through these. */
export function requestSchemas({ MAX_PARTS, MAX_IDENTIFIER_LENGTH }: Limits) {
  const identifier = z
    .string()
    .max(MAX_IDENTIFIER_LENGTH, `is longer than ${MAX_IDENTIFIER_LENGTH} characters`)
    .pipe(storable);
  const strings = repeated(z.string(), MAX_PARTS);
  const historyLength = integer(0).optional();
  const pageToken = z.string().max(1024).pipe(storable).optional();

  const message = protoMessage({
    messageId: identifier,
    role: protoEnum('ROLE_UNSPECIFIED', ROLES).pipe(z.enum(ROLES)),
    parts: repeated(part, MAX_PARTS).refine((parts) => parts.length > 0, 'needs at least one part'),
    contextId: identifier.optional(),
    taskId: identifier.optional(),
    metadata: struct.optional(),
    extensions: strings.optional(),
    referenceTaskIds: repeated(identifier, MAX_PARTS).optional(),
  });

  const webhook = {
    id: identifier.optional(),
    url: webhookUrl,
    token: headerValue.optional(),
    authentication: protoMessage({
      scheme: headerValue.regex(/^[\w!#$%&'*+.^`|~-]+$/, 'expected an HTTP authentication scheme, such as Bearer'),
      credentials: headerValue.optional(),
    }).optional(),
  };

  return {
    sendMessage: protoMessage({
      message,
      configuration: protoMessage({
        acceptedOutputModes: strings.optional(),
        taskPushNotificationConfig: protoMessage(webhook).optional(),
        historyLength,
        returnImmediately: z.boolean().optional(),
      }).optional(),
      metadata: struct.optional(),
    }),
    task: protoMessage({ id: identifier }),
    getTask: protoMessage({ id: identifier, historyLength }),
    listTasks: protoMessage({
      contextId: identifier.optional(),
      status: protoEnum('TASK_STATE_UNSPECIFIED', TASK_STATES).optional(),
      pageSize: integer(1, 100).optional(),
      pageToken,
      historyLength,
      statusTimestampAfter: z.iso.datetime({ offset: true, error: 'expected an RFC 3339 timestamp' }).optional(),
      includeArtifacts: z.union([z.boolean(), z.stringbool()], 'expected true or false').optional(),
    }),
    createWebhook: protoMessage({ taskId: identifier, ...webhook }),
    webhook: protoMessage({ taskId: identifier, id: identifier }),
    /** 0.3 may leave a webhook's id out. */
    anyWebhook: protoMessage({ taskId: identifier, id: identifier.optional() }),
    listWebhooks: protoMessage({ taskId: identifier, pageSize: integer(0).optional(), pageToken }),
  };
}

type Schemas = ReturnType<typeof requestSchemas>;
export type GetTaskRequest = z.output<Schemas['getTask']>;
export type ListTasksRequest = z.output<Schemas['listTasks']>;
