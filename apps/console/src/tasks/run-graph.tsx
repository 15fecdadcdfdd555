import { useState } from 'preact/hooks';
import type { Attempt, Call } from '#api';
import { isTerminal } from '#protocol/states';
import { Parts, partsOf } from '../content/parts.js';
import { Graph, type GraphNode } from '../graph/graph.js';
import { href } from '../route.js';
import { Badge, Problem } from '../ui/states.js';
import { type Columns, noted, Table } from '../ui/table.js';
import { duration } from '../ui/time.js';
import type { TaskStory, Work } from './task-story.js';
import { attemptNote, attemptState } from './timeline.js';

/** No step has an empty id. */
const ROOT = '';

export function RunGraph({ story: { task, run, work, seesAll } }: { story: TaskStory }) {
  const [selected, select] = useState<string>();
  const root = { id: ROOT, needs: [], title: task.agent, caption: task.state.replace('-', ' '), state: task.state };
  const nodeOf = ({ key, step, needs, depth }: Work): GraphNode => ({
    id: key,
    needs: needs.length > 0 ? needs : [ROOT],
    title: run?.workflow && depth === 0 ? step.id : step.skill,
    caption: [step.agent ?? step.wait, remarkOn(step)].filter(Boolean).join(' · '),
    state: step.state,
    isCall: depth > 0,
  });
  const step = work.find(({ key }) => key === selected)?.step;
  return (
    <>
      <Graph
        nodes={[root, ...work.map(nodeOf)]}
        selected={selected}
        onSelect={(id) => select(id === selected ? undefined : id)}
      />
      {step && <StepDetail step={step} linksChildren={seesAll} />}
    </>
  );
}

function remarkOn({ state, attemptLog, wait, undo, inherited }: Call): string {
  if (inherited && !undo) return 'from the earlier run';
  if (undo) return undo.state === 'completed' ? 'undone' : `undo ${undo.state}`;
  if (wait && state !== 'pending' && state !== 'skipped' && !isTerminal(state)) return 'waiting';
  if (state !== 'completed') return state.replace('-', ' ');
  if (attemptLog.at(-1)?.fallback) return 'fallback';
  return attemptLog.length > 1 ? `${attemptLog.length} attempts` : 'completed';
}

function StepDetail({ step, linksChildren }: { step: Call; linksChildren: boolean }) {
  const nameOf = ({ agent, skill, taskId }: Attempt) =>
    taskId && linksChildren ? <a href={href(`tasks/${taskId}`)}>{`${agent}/${skill}`}</a> : `${agent}/${skill}`;
  const columns: Columns<Attempt> = {
    Attempt: (attempt, index) => noted(nameOf(attempt), attemptNote(attempt, index)),
    Version: ({ version }) => version,
    Outcome: (attempt) => noted(<Badge state={attemptState(attempt, step)} />, attempt.failure?.message),
    Took: ({ startedAt, endedAt }) => endedAt && duration(startedAt, endedAt),
  };
  return (
    <div class="stack" role="region" aria-label="Selected step">
      <div class="row">
        <h3>{step.skill}</h3>
        <Badge state={step.state} />
      </div>
      <Problem message={step.error && (step.error.message || step.error.code)} />
      <Parts parts={partsOf(step)} />
      {step.attemptLog.length > 0 && <Table rows={step.attemptLog} columns={columns} />}
    </div>
  );
}
