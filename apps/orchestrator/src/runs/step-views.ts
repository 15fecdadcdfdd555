import { Content } from '#agent';
import type { Step } from '#api';
import { isAtRest, isTerminal, type Part } from '#protocol';
import type { CallRecord } from '#runtime';
import { namesIn } from '../names.js';
import {
  itemId,
  partId,
  type Recorded,
  type RunRecord,
  type StepNote,
  type StepOutline,
  undoId,
  WHOLE,
} from '../run-state/run-record.js';

type Progress = Omit<Step, 'needs' | 'within' | 'skill'> & { skill?: string };

/** A run's steps, each after those that it needs. One that fans out is shown as its items or its workflow's steps. */
export function stepViews(recorded: RunRecord, ended: boolean): Step[] {
  function expand(outline: StepOutline, within: string[]): Step[] {
    const { id, agent, skill, wait, needs } = outline;
    const [snapshot, note, call] = [recorded.get('workflow', id), recorded.get('note', id), recorded.calls.get(id)];
    const inside = id === WHOLE ? within : [...within, id];
    if (note?.kind === 'repeated' && note.items > 0) {
      return Array.from({ length: note.items }, (_, index) =>
        expand({ ...outline, id: itemId(id, index) }, inside),
      ).flat();
    }
    const own = (): Step => {
      const waiting = recorded.get('waiting', id);
      const progress = call
        ? callView(call, ended)
        : waiting && !note
          ? waitView(id, waiting, recorded.get('waited', id), ended)
          : noteView(id, note ?? (ended ? { kind: 'skipped' } : undefined));
      const reversal = recorded.calls.get(undoId(id));
      const undo = reversal && { skill: reversal.skill, state: reversal.state, error: callView(reversal).error };
      return {
        agent,
        skill,
        wait,
        startedAt: waiting?.at,
        ...progress,
        undo,
        needs,
        within: within.length > 0 ? within : undefined,
      };
    };
    if (!snapshot) return [own()];
    const parts = snapshot.outline.flatMap((step) => {
      const before = step.needs.length > 0 ? step.needs.map((need) => partId(id, need)) : needs;
      return expand({ ...step, id: partId(id, step.id), needs: before }, inside);
    });
    return note && id !== WHOLE ? [...parts, own()] : parts;
  }

  const whole = recorded.get('workflow');
  if (whole) return expand({ id: WHOLE, skill: whole.name, needs: [] }, []);
  return (recorded.decision?.selected ?? []).flatMap((intent) => expand(intent, []));
}

/** With `ended`, the task has ended, and with it any child that was still open. */
export function callView(
  { key, skill: target, state, attempts, parts, error }: CallRecord,
  ended = false,
): Progress & { skill: string } {
  const last = attempts.at(-1);
  const { agent, skill } = last ?? namesIn(target);
  return {
    id: key,
    agent,
    skill,
    state: ended && !isTerminal(state) ? 'canceled' : state,
    attempts: attempts.length,
    attemptLog: attempts.map(({ agent, skill, version, taskId, startedAt, endedAt, failure, fallback }) => {
      const reason = failure && { code: failure.cause ?? failure.code, message: failure.message };
      return { agent, skill, version, taskId, startedAt, endedAt, failure: reason, fallback };
    }),
    startedAt: attempts[0]?.startedAt,
    endedAt: last?.endedAt,
    ...(parts && isAtRest(state) && contentView(parts)),
    error: error && { code: error.code, message: error.message },
  };
}

/** A step that waits, or has waited. An event knows only one of the two records. */
export function waitView(
  id: string,
  waiting?: Recorded['waiting'],
  waited?: Recorded['waited'],
  ended = false,
): Progress {
  const { wait } = (waiting ?? waited)!;
  const step = { id, skill: wait, wait, attempts: 0, attemptLog: [], startedAt: waiting?.at };
  if (waited) return { ...step, state: 'completed', endedAt: waited.at, ...contentView(waited.parts) };
  return { ...step, state: ended ? 'canceled' : wait === 'approval' ? 'auth-required' : 'working' };
}

/** A step that has made no call. */
export function noteView(id: string, note: StepNote | undefined): Progress {
  const idle = { id, attempts: 0, attemptLog: [] };
  if (note?.kind === 'failed') return { ...idle, state: 'failed', error: note.error };
  if (note?.kind === 'repeated') return { ...idle, state: 'completed', data: [] };
  return { ...idle, state: note ? 'skipped' : 'pending' };
}

function contentView(parts: Part[]): Pick<Step, 'text' | 'data' | 'files'> {
  const { text, data, files } = new Content(parts);
  return { text, data, files: files.length > 0 ? files : undefined };
}
