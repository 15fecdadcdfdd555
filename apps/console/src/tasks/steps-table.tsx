import type { Call, TaskStep } from '#api';
import { Json } from '../content/parts.js';
import { Badge } from '../ui/states.js';
import { type Columns, noted, Table } from '../ui/table.js';
import { duration, Time } from '../ui/time.js';

const MOST_ROWS = 500;

export const tokensOf = (usage?: TaskStep['usage']) =>
  usage && `${usage.inputTokens.toLocaleString()} in, ${usage.outputTokens.toLocaleString()} out`;

export function StepsTable({ steps, calls = [] }: { steps: TaskStep[]; calls?: Call[] }) {
  const targets = new Map(calls.map(({ id, agent, skill }) => [id, agent ? `${agent}/${skill}` : skill]));
  const noteOn = ({ key, tool, inherited, tries, error }: TaskStep) =>
    [
      tool ?? targets.get(key),
      inherited && 'from the earlier task',
      tries > 1 && `${tries} tries`,
      error?.code,
      error?.message,
    ]
      .filter(Boolean)
      .join(' · ');
  const columns: Columns<TaskStep> = {
    Step: (step) => (
      <>
        {noted(step.key.replace(/:$/, ''), noteOn(step))}
        <Json label="Result" value={step.value} />
      </>
    ),
    Kind: ({ kind, usage }) => (usage ? noted(kind, `tokens: ${tokensOf(usage)}`) : kind),
    State: ({ state, until }) => (
      <>
        <Badge state={state} />
        {until && state === 'waiting' && (
          <small>
            until <Time at={until} />
          </small>
        )}
      </>
    ),
    Started: ({ startedAt }) => startedAt && <Time at={startedAt} />,
    Took: ({ startedAt, endedAt }) => startedAt && endedAt && duration(startedAt, endedAt),
  };
  return (
    <>
      <Table
        rows={steps.slice(0, MOST_ROWS)}
        columns={columns}
        keyOf={({ key }) => key}
        cellClasses={{ Took: 'figure' }}
      />
      {steps.length > MOST_ROWS && (
        <p class="muted">
          The first {MOST_ROWS} of {steps.length} are listed.
        </p>
      )}
    </>
  );
}
