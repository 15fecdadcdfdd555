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

export const taskDetailSchema = taskSummarySchema.extend({
  calls: z.array(callSchema).describe("What it delegated. Each attempt's `taskId` is a child."),
  history: z.array(z.object({ messageId: z.string(), role: z.string(), parts: z.array(partSchema) })).optional(),
  artifacts: z.array(artifactSchema).optional(),
  run: runSchema.optional().describe("For the orchestrator's tasks."),
});

export type TaskSummary = z.output<typeof taskSummarySchema>;
export type TaskDetail = z.output<typeof taskDetailSchema>;
