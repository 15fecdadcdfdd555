import type { Page, RunSummary, TaskSummary } from '#api';
import type { Fields } from '../drafts.js';
import { ifVisible, rookery } from '../session/session.js';

export const EVERY_AGENT = 'every agent';

export type Row = Pick<TaskSummary, 'id' | 'state' | 'createdAt' | 'updatedAt'> & Partial<TaskSummary>;

export interface TaskList extends Page<Row> {
  /** False for a user who may see only their own runs. */
  isEveryones: boolean;
}

/** The tasks that the page's filters find: by default, the runs. */
export async function findTasks(
  { agent: of, cursor: given, ...filter }: Fields,
  options?: { signal: AbortSignal },
): Promise<TaskList> {
  const cursor = given || undefined;
  // An id names one task or one trace, whoever ran it.
  const isById = /^[\da-f-]{32,36}$/i.test(filter.q ?? '');
  const agent = of === EVERY_AGENT ? undefined : of || (isById ? undefined : 'orchestrator');
  const all = await ifVisible('tasks', () => rookery.tasks.list({ ...filter, agent, cursor }, options));
  if (all) return { ...all, isEveryones: true };
  const { q, calls, state } = filter;
  const { items, nextCursor } = await rookery.runs.list({ q, calls, state, cursor }, options);
  return { items: items.map((run: RunSummary) => ({ ...run, id: run.taskId })), nextCursor, isEveryones: false };
}
