import type { TaskEntity } from './task.entity.js';

/** What the runtime needs of a task besides its log. */
export type TaskRow = Pick<
  TaskEntity,
  'id' | 'agent' | 'skill' | 'contextId' | 'hidden' | 'owner' | 'tenant' | 'issuer' | 'subject' | 'actor' | 'traceId'
>;

/** A task's row, with where it stood when it was read. */
export type StoredTask = TaskRow & Pick<TaskEntity, 'state' | 'seq' | 'size' | 'run' | 'attempts' | 'updatedAt'>;

export const STORED_TASK = `
  t.id, t.agent, t.skill, t.context_id AS "contextId", t.hidden, t.owner, t.tenant, t.issuer, t.subject, t.actor,
  t.trace_id AS "traceId", t.state, t.seq, t.size, t.run, t.attempts, t.updated_at AS "updatedAt"`;

/** The tasks that one caller may see at one agent. A delegating agent sees only those that it created. */
export interface Visibility {
  agent: string;
  owner: string;
  actor?: string;
}
