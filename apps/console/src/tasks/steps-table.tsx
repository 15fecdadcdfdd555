import type { Call, TaskStep } from '#api';
import { Json } from '../content/parts.js';
import { Table } from '../ui/layout.js';
import { Badge } from '../ui/states.js';
import { duration, Time } from '../ui/time.js';

const MOST_ROWS = 500;

export const tokensOf = (usage?: TaskStep['usage']) =>
  usage && `${usage.inputTokens.toLocaleString()} in, ${usage.outputTokens.toLocaleString()} out`;

export function StepsTable({ steps, calls = [] }: { steps: TaskStep[]; calls?: Call[] }) {
  const targets = new Map(calls.map(({ id, agent, skill }) => [id, agent ? `${agent}/${skill}` : skill]));
  return (
    <>
      <Table columns={['Step', 'Kind', 'State', 'Started', 'Took']}>
        {steps
          .slice(0, MOST_ROWS)
          .map(({ key, kind, tool, state, inherited, tries, startedAt, endedAt, until, usage, error, value }) => (
            <tr key={key}>
              <td>
                {key.replace(/:$/, '')}
                <small>
                  {[
                    tool ?? targets.get(key),
                    inherited && 'from the earlier task',
                    tries > 1 && `${tries} tries`,
                    error?.code,
                    error?.message,
                  ]
                    .filter(Boolean)
                    .join(' · ')}
                </small>
                <Json label="Result" value={value} />
              </td>
              <td>
                {kind}
                {usage && <small>tokens: {tokensOf(usage)}</small>}
              </td>
              <td>
                <Badge state={state} />
                {until && state === 'waiting' && (
                  <small>
                    until <Time at={until} />
                  </small>
                )}
              </td>
              <td>{startedAt && <Time at={startedAt} />}</td>
              <td class="figure">{startedAt && endedAt && duration(startedAt, endedAt)}</td>
            </tr>
          ))}
      </Table>
      {steps.length > MOST_ROWS && (
        <p class="muted">
          The first {MOST_ROWS} of {steps.length} are listed.
        </p>
      )}
    </>
  );
}
