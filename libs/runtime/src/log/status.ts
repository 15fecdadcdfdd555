import { randomUUID } from 'node:crypto';
import type { TaskFailure } from '#agent';
import type { TaskRow } from '#persistence';
import type { Metadata, Part, TaskState } from '#protocol';
import type { StatusEntry } from './entries.js';

export function statusEntry(task: TaskRow, state: TaskState, parts?: Part[], metadata?: Metadata): StatusEntry {
  const entry: StatusEntry = { type: 'status', at: new Date().toISOString(), state };
  if (parts?.length) {
    entry.message = { messageId: randomUUID(), role: 'ROLE_AGENT', taskId: task.id, contextId: task.contextId, parts };
    if (metadata) entry.message.metadata = metadata;
  }
  return entry;
}

export function failureEntry(task: TaskRow, failure: TaskFailure, step?: string): StatusEntry {
  return statusEntry(task, failure.state, [{ text: failure.message }], { error: { step, ...failure.details } });
}
