import { stringify } from 'yaml';
import type { Workflow, WorkflowSummary, WorkflowVersion } from '#api';
import { inputFieldsOf } from '../workflows/definition/workflow.js';
import type { SavedWorkflow } from '../workflows/saved-workflow.js';

export function versionView({
  name,
  version,
  savedBy,
  savedAt,
}: Omit<SavedWorkflow, 'definition' | 'workflow'>): WorkflowVersion {
  return { name, version, savedBy, savedAt: savedAt?.toISOString() };
}

export function summaryView(saved: SavedWorkflow): WorkflowSummary {
  const { description, tags } = saved.workflow;
  return { ...versionView(saved), description, tags };
}

export function workflowView(saved: SavedWorkflow): Workflow {
  const { steps } = saved.workflow;
  return {
    ...summaryView(saved),
    inputs: inputFieldsOf(saved.workflow).map(([name, field]) => ({ name, ...field })),
    steps: steps.map(({ id, target, wait, undo, needs }) => ({ id, skill: target, wait, undo: undo?.skill, needs })),
    takes: saved.workflow.takes,
    definition: saved.definition,
    yaml: stringify(saved.definition, { lineWidth: 0, aliasDuplicateObjects: false }),
  };
}
