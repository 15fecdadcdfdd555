import { useState } from 'preact/hooks';
import type { Workflow, WorkflowVersion } from '#api';
import { Json } from '../content/parts.js';
import { Graph } from '../graph/graph.js';

export const versionOf = ({ version }: WorkflowVersion) => (version === 0 ? 'shipped' : `version ${version}`);

export function WorkflowGraph({ workflow }: { workflow: Workflow }) {
  const [selected, select] = useState<string>();
  const nodes = workflow.steps.map(({ id, skill, undo, needs }) => ({
    id,
    needs,
    title: id,
    caption: undo ? `${skill} · undo: ${undo}` : skill,
  }));
  const { steps } = workflow.definition as { steps: { id: string }[] };
  return (
    <>
      <Graph nodes={nodes} selected={selected} onSelect={select} />
      <Json label={`The step ${selected}`} value={steps.find((step) => step.id === selected)} open />
    </>
  );
}
