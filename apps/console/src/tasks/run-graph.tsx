import { useState } from 'preact/hooks';
import type { Call } from '#api';
import { isTerminal } from '#protocol/states';
import { Parts, partsOf } from '../content/parts.js';
import { Graph, type GraphNode } from '../graph/graph.js';
import { href } from '../route.js';
import { Table } from '../ui/layout.js';
import { Badge, Problem } from '../ui/states.js';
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
  return (
    <div class="stack" role="region" aria-label="Selected step">
      <div class="row">
        <h3>{step.skill}</h3>
        <Badge state={step.state} />
      </div>
      <Problem message={step.error && (step.error.message || step.error.code)} />
      <Parts parts={partsOf(step)} />
      {step.attemptLog.length > 0 && (
        <Table columns={['Attempt', 'Version', 'Outcome', 'Took']}>
          {step.attemptLog.map((attempt, index) => {
            const { agent, skill, version, taskId, failure, startedAt, endedAt } = attempt;
            const name = `${agent}/${skill}`;
            return (
              <tr key={index}>
                <td>
                  {taskId && linksChildren ? <a href={href(`tasks/${taskId}`)}>{name}</a> : name}
                  <small>{attemptNote(attempt, index)}</small>
                </td>
                <td>{version}</td>
                <td>
                  <Badge state={attemptState(attempt, step)} />
                  <small>{failure?.message}</small>
                </td>
                <td>{endedAt && duration(startedAt, endedAt)}</td>
              </tr>
            );
          })}
        </Table>
      )}
    </div>
  );
}
