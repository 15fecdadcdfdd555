import { TERMINAL_STATES } from '#protocol';
import type { TaskEntity } from './task.entity.js';

/** What the runtime needs of a task besides its log. */
export type TaskRow = Pick<
  TaskEntity,
  | 'id'
  | 'agent'
  | 'skill'
  | 'contextId'
  | 'hidden'
  | 'owner'
  | 'tenant'
  | 'issuer'
  | 'subject'
  | 'actor'
  | 'traceId'
  | 'rootId'
  | 'versionRange'
>;

/** A task's row, with where it stood when it was read. */
export type StoredTask = TaskRow &
  Pick<TaskEntity, 'state' | 'seq' | 'size' | 'fence' | 'attempts' | 'undo' | 'updatedAt'>;

export const STORED_TASK = `
  t.id, t.agent, t.skill, t.context_id AS "contextId", t.hidden, t.owner, t.tenant, t.issuer, t.subject, t.actor,
  t.trace_id AS "traceId", t.root_id AS "rootId", t.version_range AS "versionRange",
  t.state, t.seq, t.size, t.fence, t.attempts, t.undo, t.updated_at AS "updatedAt"`;

/** `STORED_TASK`, as a function's result. */
export const STORED_TASK_COLUMNS = `
  id uuid, agent text, skill text, "contextId" text, hidden boolean, owner uuid, tenant text, issuer text, subject text,
  actor text, "traceId" text, "rootId" uuid, "versionRange" text,
  state text, seq integer, size integer, fence integer, attempts integer, undo text, "updatedAt" timestamptz`;

/** The terminal states, as a list for SQL's `IN`. */
export const ENDED = `('${TERMINAL_STATES.join("', '")}')`;

/** Changes no row, and fails or waits wherever a real write would: on a read-only database, or behind a table lock. */
export const EMPTY_WRITE = 'UPDATE rookery.tasks SET fence = fence WHERE false';

/** The tasks that one caller may see at one agent. A delegating agent sees only those that it created. */
export interface Visibility {
  agent: string;
  owner: string;
  actor?: string;
}
