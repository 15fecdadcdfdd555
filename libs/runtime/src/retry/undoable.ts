import { isTerminal } from '#protocol';
import { childHasEnded, mayHaveStarted } from '../delegation/policy.js';
import type { CallRecord, UndoEntry } from '../log/entries.js';
import type { TaskRecord } from '../log/task-record.js';

/** The keys of the steps and calls that have an undo and may have acted, the latest first. */
export function undoableIn({ replayEntries, calls }: TaskRecord): string[] {
  const keys = replayEntries.flatMap((entry) => {
    if (entry.type === 'step-started' && entry.undo) return entry.key;
    return entry.type === 'call' && entry.call.undo && needsUndo(calls.get(entry.call.key)!) ? entry.call.key : [];
  });
  return [...new Set(keys)].reverse();
}

/** How far the task's undoing has come. Unset if it has nothing to undo. */
export function undoStateOf(record: TaskRecord): UndoEntry['state'] | undefined {
  if (!isTerminal(record.state) || record.state === 'completed' || undoableIn(record).length === 0) return undefined;
  return record.undo?.state ?? 'running';
}

function needsUndo({ state, attempts, resumes }: CallRecord): boolean {
  const last = attempts.findLast(mayHaveStarted) ?? resumes;
  return state === 'completed' || (last !== undefined && (!childHasEnded(last) || last.failure?.code === 'crashed'));
}
