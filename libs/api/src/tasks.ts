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

export const taskDetailSchema = taskSummarySchema.extend({
  calls: z.array(callSchema).describe("What it delegated. Each attempt's `taskId` is a child."),
  history: z.array(messageSchema).optional(),
  artifacts: z.array(artifactSchema).optional(),
  run: runSchema.optional().describe("For the orchestrator's tasks."),
});

export type TaskSummary = z.output<typeof taskSummarySchema>;
export type TaskDetail = z.output<typeof taskDetailSchema>;
