import { z } from 'zod';
import { type AskRequest, partSchema } from '#api';
import { bundle } from '#local';

export const runId = z
  .string()
  .max(256)
  .meta({ description: "A run's `taskId`.", example: '01900000-0000-7000-8000-000000000000' });

export const startFields = {
  contextId: z.string().nullish().describe('The conversation that this belongs to.'),
  wait: z.boolean().default(true).describe('False returns at once, while the run is `working`.'),
};

const fileSchema = partSchema.pick({ raw: true, url: true, filename: true, mediaType: true }).strict();

export const filesField = z.array(fileSchema).optional().describe('Each has `raw` or `url`.');

export const askSchema = z
  .strictObject({
    text: z.string().optional(),
    data: z.unknown().optional().describe('Sent on as a data part.'),
    files: filesField,
    taskId: z.string().nullish().describe('The run whose question this answers.'),
    metadata: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('With `taskId`: goes with the answer to the agent that asked.'),
    skill: z.string().min(1).max(256).optional().describe('Skips routing: `skill`, `agent/skill` or a workflow.'),
    agent: z.string().min(1).max(256).optional().describe("Routes among this agent's skills only."),
    ...startFields,
  })
  .refine(({ text, data, files }) => text?.trim() || data !== undefined || files?.length, {
    path: ['text'],
    error: 'is required, unless there is `data` or `files`',
  })
  .meta({ example: { text: bundle.examples.request } }) satisfies z.ZodType<unknown, AskRequest>;

export const routeSchema = z
  .strictObject({ text: z.string().regex(/\S/, 'is blank') })
  .meta({ example: { text: bundle.examples.request } });

export const retrySchema = z
  .strictObject({
    force: z.boolean().default(false).describe('Retries even a step that may have acted, and is not safe to repeat.'),
    wait: startFields.wait,
  })
  .meta({ example: { wait: true } });

export type Retry = z.infer<typeof retrySchema>;
export type Ask = z.infer<typeof askSchema>;

export const followSchema = z.object({
  until: z.enum(['wait']).optional().describe('With `wait`, the stream also ends once the run waits for long.'),
});
