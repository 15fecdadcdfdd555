import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { STORED_TASK, type StoredTask } from '../tasks/task-row.js';

export interface TaskSearch {
  id?: string;
  tenant?: string;
  agent?: string;
  skill?: string;
  state?: string;
  subject?: string;
  contextId?: string;
  traceId?: string;
  /** Created then or later. */
  since?: Date;
  /** The id of the last task seen. */
  before?: string;
}

export type FoundTask = StoredTask & { createdAt: Date };

const COLUMNS = `${STORED_TASK}, t.created_at AS "createdAt"`;
const KIND = 'tenant COLLATE "C", agent, skill COLLATE "C"';

/** Each collation is that of the index which serves the condition. */
const CONDITIONS: Record<keyof TaskSearch, string> = {
  id: 't.id =',
  tenant: 't.tenant COLLATE "C" =',
  agent: 't.agent =',
  skill: 't.skill COLLATE "C" =',
  state: 't.state =',
  subject: 't.subject COLLATE "C" =',
  contextId: 't.context_id =',
  traceId: 't.trace_id =',
  since: 't.id >=',
  before: 't.id <',
};

/** Finds tasks across every app, for those who run the network. */
@Injectable()
export class TaskSearchRepository {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  search(search: TaskSearch, limit: number): Promise<FoundTask[]> {
    const given = { ...search, since: search.since && firstIdAt(search.since) };
    const values: unknown[] = [limit];
    const where = ['NOT t.hidden'];
    for (const [field, condition] of Object.entries(CONDITIONS) as [keyof TaskSearch, string][]) {
      if (given[field] !== undefined) where.push(`${condition} $${values.push(given[field])}`);
    }
    // Every working task has a lease, and saying so lets their index serve.
    if (search.state === 'working') where.push('t.lease_until IS NOT NULL');

    const newest = `SELECT ${COLUMNS} FROM rookery.tasks t WHERE ${where.join(' AND ')}`;
    if (!needsMerging(search)) return this.database.query(`${newest} ORDER BY t.id DESC LIMIT $1`, values);
    return this.database.query(merged(newest, search.tenant && `$${values.push(search.tenant)}`), values);
  }
}

/** Whether only `tasks_by_skill` can narrow the search. */
function needsMerging({ id, subject, contextId, traceId, state = 'completed', tenant, agent, skill }: TaskSearch) {
  return !(id ?? subject ?? contextId ?? traceId) && state === 'completed' && Boolean(tenant ?? agent ?? skill);
}

/**
 * `tasks_by_skill` is in order of id only within one tenant, agent and skill. There are few of those, so this hops
 * through the index from each to the next, takes a page from those that match, and keeps the newest.
 */
function merged(newest: string, tenant?: string): string {
  const kinds = `SELECT ${KIND} FROM rookery.tasks`;
  const first = `ORDER BY ${KIND} LIMIT 1`;
  return `
    WITH RECURSIVE kinds (tenant, agent, skill) AS (
      (${kinds} ${tenant ? `WHERE tenant COLLATE "C" >= ${tenant}` : ''} ${first})
      UNION ALL
      SELECT next.* FROM kinds k, LATERAL (${kinds} WHERE (${KIND}) > (k.tenant, k.agent, k.skill) ${first}) next
      ${tenant ? `WHERE k.tenant = ${tenant}` : ''}
    )
    SELECT page.* FROM kinds k, LATERAL (
      ${newest} AND (t.tenant COLLATE "C", t.agent, t.skill COLLATE "C") = (k.tenant, k.agent, k.skill)
      ORDER BY t.id DESC LIMIT $1
    ) page
    ORDER BY page.id DESC LIMIT $1`;
}

/** A task's id begins with the millisecond of its creation, so the primary key serves a search by time. */
function firstIdAt(time: Date): string {
  return Math.max(0, time.getTime()).toString(16).padStart(12, '0').padEnd(32, '0');
}
