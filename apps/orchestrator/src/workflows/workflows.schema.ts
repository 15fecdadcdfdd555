import { z } from 'zod';
import { paging } from '../api/page.js';
import { filesField, startFields } from '../runs/requests.schema.js';
import { workflowName } from './definition/definition.schema.js';
import { inputFieldsOf } from './definition/workflow.js';
import type { SavedWorkflow } from './saved-workflow.js';

const LAST_VERSION = 2 ** 31 - 1;

export const versionNumber = z.coerce.number().int().min(0).max(LAST_VERSION).meta({ example: 1 });
export const listQuery = z.object(paging(workflowName.meta({ example: undefined })));
export const versionsQuery = z.object(paging(z.coerce.number().int().min(0).max(LAST_VERSION)));

export const startSchema = z
  .strictObject({ input: z.unknown().default({}), files: filesField, ...startFields })
  .meta({ example: { input: { angle: 0.5 } } });

export const versionSchema = z.object({
  name: z.string(),
  version: z.int().describe('0 is a workflow that is shipped as a file.'),
  savedBy: z.string().optional(),
  savedAt: z.iso.datetime().optional(),
});

export const summarySchema = versionSchema.extend({ description: z.string(), tags: z.array(z.string()) });

export const workflowSchema = summarySchema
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
    steps: z.array(z.object({ id: z.string(), skill: z.string(), needs: z.array(z.string()) })).describe('Its graph.'),
    definition: z.unknown().describe('As it was saved, in JSON.'),
  })
  .meta({ id: 'Workflow' });

export function versionView({
  name,
  version,
  savedBy,
  savedAt,
}: Omit<SavedWorkflow, 'definition' | 'workflow'>): z.infer<typeof versionSchema> {
  return { name, version, savedBy, savedAt: savedAt?.toISOString() };
}

export function summaryView(saved: SavedWorkflow): z.infer<typeof summarySchema> {
  const { description, tags } = saved.workflow;
  return { ...versionView(saved), description, tags };
}

export function workflowView(saved: SavedWorkflow): z.infer<typeof workflowSchema> {
  const { steps } = saved.workflow;
  return {
    ...summaryView(saved),
    inputs: inputFieldsOf(saved.workflow).map(([name, field]) => ({ name, ...field })),
    steps: steps.map(({ id, target, needs }) => ({ id, skill: target, needs })),
    definition: saved.definition,
  };
}
