import { carriedOver } from '../delegation/carry-over.js';
import type { InheritedEntry, ReplayEntry } from '../log/entries.js';
import type { TaskRecord } from '../log/task-record.js';

/**
 * What a retry takes over from the task before it: every result and answer, and every failure that the skill went on
 * from. The other failures, and whatever was under way, are taken up again under the same keys.
 *
 * @param redone steps and calls to take up again even so, which the agent knows that nothing rests on.
 */
export function inheritanceOf(earlier: TaskRecord, redone: readonly string[] = []): InheritedEntry {
  const caughtAt = new Map<string, number>();
  earlier.replayEntries.forEach((entry, position) => {
    if (entry.type === 'caught') for (const key of entry.keys) caughtAt.set(key, position);
  });
  const forgotten = new Set(redone);
  // Format 1 did not note which failures were caught, so there only the last thing that happened is taken up again.
  const unnoted = earlier.opening.format === undefined ? earlier.replayEntries.length - 1 : -1;
  const stands = (key: string, position: number) => !forgotten.has(key) && position < (caughtAt.get(key) ?? unnoted);

  const entries = earlier.replayEntries.flatMap((entry, position): ReplayEntry | [] => {
    if (entry.type === 'call') {
      const { call } = entry;
      if (earlier.calls.get(call.key) !== call) return [];
      const isSettled = call.state === 'completed' || (call.error && stands(call.key, position));
      return isSettled ? entry : { type: 'call', call: carriedOver(call) };
    }
    if (entry.type === 'step-failed' && !stands(entry.key, position)) {
      const { key, within, effect } = entry;
      return effect ? { type: 'step-started', key, within, effect } : [];
    }
    return entry.type === 'step' && forgotten.has(entry.key) ? [] : entry;
  });
  return { type: 'inherited', from: earlier.row.id, keyScope: earlier.keyScope, entries };
}
