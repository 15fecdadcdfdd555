import { z } from 'zod';
import type { WorkflowRunRequest } from '#api';
import { bundle } from '#local';
import { paging } from '../api/page.js';
import { filesField, startFields } from '../runs/requests.schemas.js';
import { workflowName } from '../workflows/definition/definition.schema.js';

const LAST_VERSION = 2 ** 31 - 1;

export const versionNumber = z.coerce.number().int().min(0).max(LAST_VERSION).meta({ example: 1 });
export const listQuery = z.object(paging(workflowName.meta({ example: undefined })));
export const versionsQuery = z.object(paging(z.coerce.number().int().min(0).max(LAST_VERSION)));

export const startSchema = z
  .strictObject({ input: z.unknown().default({}), files: filesField, ...startFields })
  .meta({ example: { input: bundle.examples.workflowInput } }) satisfies z.ZodType<unknown, WorkflowRunRequest>;
