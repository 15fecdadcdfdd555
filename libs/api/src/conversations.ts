import { z } from 'zod';
import { artifactSchema, partSchema, runSchema } from './runs.js';

export const runSummarySchema = runSchema
  .pick({ taskId: true, contextId: true, traceId: true, state: true, request: true, createdAt: true, updatedAt: true })
  .extend({ skills: z.array(z.string()).describe('What it was routed to or called, each as `agent/skill`.') })
  .meta({ id: 'RunSummary' });

export const conversationSummarySchema = runSchema
  .pick({ contextId: true, state: true, updatedAt: true })
  .extend({ title: z.string().describe('The beginning of its first request.') });

const turnSchema = z.object({
  messageId: z.string().describe('The `Idempotency-Key`, if the request had one.'),
  question: z.array(partSchema).optional().describe('What the message answered.'),
  parts: z.array(partSchema),
  at: z.iso.datetime(),
});

const conversationRunSchema = runSchema.extend({
  turns: z.array(turnSchema).describe("The caller's messages."),
  artifacts: z.array(artifactSchema).optional().describe('For a run that did not complete, what it had written.'),
});

export const conversationSchema = z.object({
  contextId: z.string(),
  title: conversationSummarySchema.shape.title,
  runs: z.array(conversationRunSchema).describe('The latest, oldest first.'),
  nextCursor: z.string().nullable().describe('Pass it as `cursor` for the runs before these.'),
});

export type RunSummary = z.output<typeof runSummarySchema>;
export type ConversationSummary = z.output<typeof conversationSummarySchema>;
export type ConversationRun = z.output<typeof conversationRunSchema>;
export type Conversation = z.output<typeof conversationSchema>;
