import { z } from 'zod';
import { stepSchema } from './runs.js';

export const workflowVersionSchema = z.object({
  name: z.string(),
  version: z.int().describe('0 is a workflow that is shipped as a file.'),
  savedBy: z.string().optional(),
  savedAt: z.iso.datetime().optional(),
});

export const workflowSummarySchema = workflowVersionSchema.extend({
  description: z.string(),
  tags: z.array(z.string()),
});

export const workflowSchema = workflowSummarySchema
  .extend({
    inputs: z
      .array(
        z.object({
          name: z.string(),
          type: z.string().optional(),
          description: z.string().optional(),
          default: z.unknown().optional(),
        }),
      )
      .describe('As declared, or else the fields of `input` that its expressions need.'),
    steps: z
      .array(
        stepSchema
          .pick({ id: true, skill: true, wait: true })
          .extend({ undo: z.string().optional().describe('The skill that reverses it.'), needs: z.array(z.string()) }),
      )
      .describe('Its graph.'),
    takes: z.array(z.string()).describe('Which of `input.text` and `input.files` it reads.'),
    definition: z.unknown().describe('As it was saved, in JSON.'),
    yaml: z.string().describe('The same in YAML. Comments are not kept.'),
  })
  .meta({ id: 'Workflow' });

export type WorkflowVersion = z.output<typeof workflowVersionSchema>;
export type WorkflowSummary = z.output<typeof workflowSummarySchema>;
export type Workflow = z.output<typeof workflowSchema>;
