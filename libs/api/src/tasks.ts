import { z } from 'zod';
import { artifactSchema, callSchema, partSchema, runSchema, taskState } from './runs.js';

export const taskSummarySchema = z
  .object({
    id: z.string(),
    agent: z.string(),
    skill: z.string(),
    state: taskState,
    tenant: z.string(),
    owner: z.string(),
    actor: z.string().optional().describe('The agent that delegated it.'),
    rootId: z.string().optional().describe('The first task of its tree of calls and retries.'),
    request: z.string().optional().describe("In a list, a run's first words, for its tenant's admins."),
    skills: z.array(z.string()).optional().describe('In a list, what a run was routed to or called.'),
    contextId: z.string(),
    traceId: z.string(),
    createdAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: 'TaskSummary' });

const messageSchema = z.object({
  messageId: z.string(),
  role: z.string(),
  parts: z.array(partSchema),
  taskId: z.string().optional(),
  contextId: z.string().optional(),
  metadata: z.looseObject({}).optional(),
  extensions: z.array(z.string()).optional(),
  referenceTaskIds: z.array(z.string()).optional(),
});

const failureSchema = z.object({ code: z.string(), message: z.string() });

const taskStepSchema = z.object({
  key: z.string(),
  kind: z.enum(['step', 'model', 'tool', 'call', 'question', 'sleep', 'callback', 'approval', 'undo']),
  state: z.enum(['working', 'waiting', 'completed', 'expired', 'failed', 'canceled', 'rejected']),
  tool: z.string().optional().describe('The tool that a model called.'),
  within: z.string().optional().describe('The step in whose work it was taken.'),
  inherited: z.boolean().optional().describe('Set if an earlier task did it, which this one retries.'),
  tries: z.int(),
  startedAt: z.iso.datetime().optional(),
  endedAt: z.iso.datetime().optional(),
  until: z.iso.datetime().optional().describe('When a wait is due.'),
  usage: z.object({ inputTokens: z.int(), outputTokens: z.int() }).optional(),
  error: failureSchema.optional(),
  value: z.unknown().optional().describe('Its result.'),
});

export const taskDetailSchema = taskSummarySchema.extend({
  steps: z.array(taskStepSchema).describe('All that it recorded, in the order in which each began.'),
  error: failureSchema.optional(),
  undo: runSchema.shape.undo,
  retryOf: z.string().optional(),
  retriedBy: z.string().optional(),
  withheld: z.array(z.string()).optional().describe('What the caller may not see, and so is left out or empty.'),
  calls: z.array(callSchema).describe("What it delegated. Each attempt's `taskId` is a child."),
  history: z.array(messageSchema).optional(),
  artifacts: z.array(artifactSchema).optional(),
  run: runSchema.optional().describe("For the orchestrator's tasks."),
});

export type TaskSummary = z.output<typeof taskSummarySchema>;
export type TaskDetail = z.output<typeof taskDetailSchema>;
export type TaskStep = z.output<typeof taskStepSchema>;
