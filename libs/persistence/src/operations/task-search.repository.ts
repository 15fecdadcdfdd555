import { Injectable } from '@nestjs/common';
import { STORED_TASK, type StoredTask } from '../commit/task-row.js';
import { Database } from '../database/database.js';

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
  owner?: string;
  actor?: string;
  /** Only runs whose terms in `run_index` include all of one of these lists. */
  terms?: string[][];
}

export type FoundTask = StoredTask & { createdAt: Date };

type Field = Exclude<keyof TaskSearch, 'terms'>;
/** Gives the conditions on these fields, and adds their values to the statement's. */
type Where = (...fields: Field[]) => string;
type Statement = (search: TaskSearch, where: Where, hasTerms?: string) => string;

const RECENT_RUNS = 10_000;
const TASKS = `SELECT ${STORED_TASK}, t.created_at AS "createdAt" FROM rookery.tasks t WHERE NOT t.hidden`;
const KIND = 'tenant COLLATE "C", agent, skill COLLATE "C"';

/** Each collation is that of the index which serves the condition. */
const CONDITIONS: Record<Field, string> = {
  id: 'id =',
  tenant: 'tenant COLLATE "C" =',
  agent: 'agent =',
  skill: 'skill COLLATE "C" =',
  state: 'state =',
  subject: 'subject COLLATE "C" =',
  contextId: 'context_id =',
  traceId: 'trace_id =',
  since: 'id >=',
  before: 'id <',
  owner: 'owner =',
  actor: 'actor =',
};
const FIELDS = Object.keys(CONDITIONS) as Field[];

/** Finds tasks across every app, for those who run the network. */
@Injectable()
export class TaskSearchRepository {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  async search(search: TaskSearch, limit: number): Promise<FoundTask[]> {
    const { terms, id, contextId, traceId, state = 'completed' } = search;
    if (!terms || (id ?? contextId ?? traceId) || state !== 'completed') return this.run(search, limit, byColumns);
    // Common terms fill a page from the newest runs, and rare ones have few entries in the inverted index.
    const recent = await this.run(search, limit, amongRecentRuns);
    return recent.length === limit ? recent : this.run(search, limit, amongAllRuns);
  }

  private run(search: TaskSearch, limit: number, statement: Statement): Promise<FoundTask[]> {
    const given = { ...search, since: search.since && firstIdAt(search.since) };
    const values: unknown[] = [limit];
    const where: Where = (...fields) =>
      fields
        .filter((field) => given[field] !== undefined)
        .map((field) => `${CONDITIONS[field]} $${values.push(given[field])}`)
        .join(' AND ') || 'true';
    const hasTerms = search.terms?.map((terms) => `terms @> $${values.push(terms)}`).join(' OR ');
    return this.database.query(statement(search, where, hasTerms), values);
  }
}

const byColumns: Statement = (search, where, hasTerms) => {
  const matches = `${where(...FIELDS)} ${hasTerms ? `AND EXISTS (SELECT FROM rookery.run_index r WHERE r.id = t.id AND (${hasTerms}) OFFSET 0)` : ''}`;
  const halves = [leased(matches)];
  // Looking for these states among all the tasks that have no lease would read the table through.
  if (search.state === 'working') halves.push(plain(matches, 'wake_at IS NOT NULL'));
  else if (search.state !== 'submitted') halves.push(needsMerging(search) ? merged(where) : plain(matches));
  return `(${halves.join(') UNION ALL (')}) ORDER BY id DESC LIMIT $1`;
};

const amongRecentRuns: Statement = (_, where, hasTerms) =>
  tasksOf(
    where,
    `SELECT id FROM (SELECT * FROM rookery.run_index WHERE ${where('since', 'before')} ORDER BY id DESC LIMIT ${RECENT_RUNS}) r
     WHERE ${hasTerms}`,
  );

const amongAllRuns: Statement = (_, where, hasTerms) =>
  tasksOf(
    where,
    `SELECT id FROM (SELECT id FROM rookery.run_index WHERE ${hasTerms} OFFSET 0) r WHERE ${where('since', 'before')}`,
  );

function tasksOf(where: Where, runs: string): string {
  return `SELECT found.* FROM (${runs} ORDER BY id DESC OFFSET 0) r,
    LATERAL (${TASKS} AND t.id = r.id AND ${where(...FIELDS)} OFFSET 0) found ORDER BY r.id DESC LIMIT $1`;
}

/** Whether only `tasks_by_skill` can narrow the search. */
function needsMerging({ id, subject, contextId, traceId, state = 'completed', tenant, agent, skill }: TaskSearch) {
  return !(id ?? subject ?? contextId ?? traceId) && state === 'completed' && Boolean(tenant ?? agent ?? skill);
}

/** These are few beside the rest. With no limit to tempt it, the planner takes them from their own index. */
function leased(matches: string): string {
  return `${TASKS} AND lease_until IS NOT NULL AND ${matches} OFFSET 0`;
}

function plain(matches: string, unleased = 'lease_until IS NULL'): string {
  return `${TASKS} AND ${unleased} AND ${matches} ORDER BY id DESC LIMIT $1`;
}

/**
 * `tasks_by_skill` is in order of id only within one kind of task: one tenant, agent and skill. There are few kinds,
 * so this hops through the index from each to the next, takes a page of those that match, and keeps the newest.
 *
 * The skill is matched as a range, which keeps it in the ordering. Given an equality, the planner may walk the primary
 * key instead, and that reads the whole table for a kind that is rare.
 */
function merged(where: Where): string {
  const kinds = `SELECT ${KIND} FROM rookery.tasks WHERE lease_until IS NULL`;
  const first = `ORDER BY ${KIND} LIMIT 1`;
  return `
    WITH RECURSIVE kinds (tenant, agent, skill) AS (
      (${kinds} AND ${where('tenant')} ${first})
      UNION ALL
      SELECT * FROM (
        SELECT next.* FROM kinds k, LATERAL (${kinds} AND (${KIND}) > (k.tenant, k.agent, k.skill) ${first}) next
      ) hops WHERE ${where('tenant')}
    )
    SELECT * FROM (
      SELECT page.* FROM (SELECT * FROM kinds WHERE ${where('agent', 'skill')}) k, LATERAL (
        ${TASKS} AND lease_until IS NULL AND t.tenant COLLATE "C" = k.tenant AND t.agent = k.agent
          AND t.skill COLLATE "C" BETWEEN k.skill AND k.skill AND ${where('state', 'before')}
        ORDER BY t.skill COLLATE "C" DESC, t.id DESC LIMIT $1
      ) page
    ) pages
    WHERE ${where('since')} ORDER BY id DESC LIMIT $1`;
}

/** A task's id begins with the millisecond of its creation, so the primary key serves a search by time. */
function firstIdAt(time: Date): string {
  return Math.max(0, time.getTime()).toString(16).padStart(12, '0').padEnd(32, '0');
}
