import type { Attempt, Call } from '#api';
import { duration, msOf } from '../ui/time.js';
import type { Work } from './task-story.js';

const MOST_ROWS = 200;

export function attemptNote({ fallback, failure }: Attempt, index: number): string {
  return [fallback ? 'fallback' : index > 0 && `attempt ${index + 1}`, failure?.code].filter(Boolean).join(', ');
}

export const attemptState = ({ failure }: Attempt, step: Call) => (failure ? 'failed' : step.state);

/** One bar for each attempt, on the task's own span of time. `to` is unset while the task is open. */
export function Timeline({ work, from, to }: { work: Work[]; from: string; to?: string }) {
  const [start, end] = [msOf(from), msOf(to)];
  const percent = (at?: string) => Math.min(100, Math.max(0, (100 * (msOf(at) - start)) / (end - start || 1)));
  const rows = work
    .filter(({ step }) => !step.inherited)
    .flatMap((one) => one.step.attemptLog.map((attempt, index) => ({ ...one, attempt, index })));
  return (
    <ol class="timeline">
      {rows.slice(0, MOST_ROWS).map(({ key, step, depth, attempt, index }) => {
        const { agent, skill, startedAt, endedAt = to } = attempt;
        return (
          <li key={`${key}#${index}`} data-state={attemptState(attempt, step)}>
            <span style={{ paddingLeft: `${Math.max(0, depth - 1) * 16}px` }}>
              {depth > 0 && '↳\u00a0'}
              {agent}/{skill} <small>{attemptNote(attempt, index)}</small>
            </span>
            <span class="track">
              <i style={{ left: `${percent(startedAt)}%`, right: `${100 - percent(endedAt)}%` }} />
            </span>
            <small>{duration(startedAt, endedAt)}</small>
          </li>
        );
      })}
      {rows.length > MOST_ROWS && (
        <li>
          <small>and {rows.length - MOST_ROWS} more</small>
        </li>
      )}
    </ol>
  );
}
