import { z } from 'zod';
import { count } from '../values.js';

export const workflows = {
  WORKFLOWS_DIR: z
    .string()
    .optional()
    .describe("A folder of workflow files that every tenant may run, in place of Rookery's own."),
  MAX_WORKFLOWS: count.default(500).describe('Saved workflows per tenant.'),
  MAX_RUN_STEPS: count.default(10_000).describe('Steps in one run, counting `forEach` items and nested workflows.'),
  MAX_PARALLEL_STEPS: count.default(32).describe('Calls that one run has under way at once.'),
};
