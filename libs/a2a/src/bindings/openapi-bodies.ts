import { z } from 'zod';

// These show the usual form of a request. What is accepted is wider, since ProtoJSON has several spellings of it.

const metadata = z.looseObject({});
const about = { filename: z.string().optional(), mediaType: z.string().optional(), metadata: metadata.optional() };

const part = z.union([
  z.strictObject({ text: z.string(), ...about }),
  z.strictObject({ data: z.unknown(), ...about }),
  z.strictObject({ raw: z.string().describe('Bytes, in base64.'), ...about }),
  z.strictObject({ url: z.string(), ...about }),
]);

const webhook = z.object({
  id: z.string().optional(),
  url: z.string(),
  token: z.string().optional().describe('Sent with each event, in a header.'),
  authentication: z.object({ scheme: z.string(), credentials: z.string().optional() }).optional(),
});

const send = z.object({
  message: z.object({
    messageId: z.string().min(1),
    role: z.literal('ROLE_USER'),
    parts: z.array(part).min(1),
    taskId: z.string().optional().describe('The task whose question this answers.'),
    contextId: z.string().optional().describe('The conversation that this continues.'),
    metadata: metadata.optional().describe('`skill` picks a skill.'),
  }),
  configuration: z
    .object({
      returnImmediately: z.boolean(),
      historyLength: z.int().min(0),
      acceptedOutputModes: z.array(z.string()),
      taskPushNotificationConfig: webhook,
    })
    .partial()
    .optional(),
});

const documented = (schema: z.ZodType): object => z.toJSONSchema(schema, { io: 'input', target: 'openapi-3.0' });

export const SEND_BODY = documented(send);
export const WEBHOOK_BODY = documented(webhook);
