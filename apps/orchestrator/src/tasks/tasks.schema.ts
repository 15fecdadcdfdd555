import { z } from 'zod';
import { blankless, moment, paging } from '../api/page.js';
import { partSchema, runSchema, stepSchema, taskState } from '../runs/run.schema.js';

const name = blankless(
  z
    .string()
    .max(1024)
    .regex(/^[^\0]*$/, 'holds U+0000'),
);

export const taskId = z.guid('A task id is a whole UUID').meta({
  description: "A task's `id`, as `GET /api/v1/tasks` lists it.",
  example: '01900000-0000-7000-8000-000000000000',
});

export const tasksQuery = z.strictObject({
  agent: name,
  skill: name,
  state: blankless(taskState),
  owner: name.describe("The user's subject."),
  tenant: name.describe('For operators, who otherwise see every tenant.'),
  contextId: name,
  traceId: name,
  since: blankless(moment).describe('Created then or later.'),
  ...paging(z.guid('expected the `nextCursor` of a page')),
});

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
  calls: z
    .array(stepSchema.omit({ needs: true, within: true }))
    .describe("What it delegated. Each attempt's `taskId` is a child."),
  history: z.array(z.object({ messageId: z.string(), role: z.string(), parts: z.array(partSchema) })).optional(),
  artifacts: z
    .array(z.object({ artifactId: z.string(), name: z.string().optional(), parts: z.array(partSchema) }))
    .optional(),
  run: runSchema.optional().describe("For the orchestrator's tasks."),
});

export type TasksQuery = z.infer<typeof tasksQuery>;
export type TaskSummary = z.infer<typeof taskSummarySchema>;
export type TaskDetail = z.infer<typeof taskDetailSchema>;
