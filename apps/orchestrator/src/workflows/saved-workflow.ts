import type { WorkflowEntity } from '#persistence';
import { compileWorkflow, type Workflow } from './definition/workflow.js';

/** One version of a named workflow. */
export interface SavedWorkflow {
  name: string;
  /** 0 for a shipped one, which comes from a file. */
  version: number;
  definition: unknown;
  workflow: Workflow;
  savedBy?: string;
  savedAt?: Date;
}

export function savedWorkflowOf({ name, version, definition: json, savedBy, savedAt }: WorkflowEntity): SavedWorkflow {
  const definition: unknown = JSON.parse(json);
  return { name, version, definition, workflow: compileWorkflow(name, definition), savedBy, savedAt };
}
