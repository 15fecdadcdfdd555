import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { sqlFunction } from './sql-function.js';

const POLL_MS = 50;

/** Those of the tasks whose rows another transaction has locked. */
export const LOCKED_TASKS = sqlFunction(
  'locked_tasks',
  `(ids uuid[]) RETURNS SETOF uuid LANGUAGE sql SET lock_timeout = '1s' SET enable_seqscan = off AS $$
    WITH free AS MATERIALIZED (SELECT id FROM rookery.tasks WHERE id = ANY (ids) FOR NO KEY UPDATE SKIP LOCKED)
    SELECT id FROM rookery.tasks WHERE id = ANY (ids) EXCEPT SELECT id FROM free
  $$`,
);

/** The tasks whose rows are known to be locked from outside. Their writes stay out of batches, which they would stall. */
export class LockedRows {
  private readonly ids = new Set<string>();
  private polling?: Promise<void>;

  constructor(private readonly pool: pg.Pool) {}

  has(id: string): boolean {
    return this.ids.has(id);
  }

  /** Looks at these tasks' rows. */
  async check(ids: string[]): Promise<void> {
    const { rows } = await this.pool.query<{ id: string }>(`SELECT ${LOCKED_TASKS.name}($1) AS id`, [ids]);
    for (const id of ids) this.ids.delete(id);
    for (const { id } of rows) this.ids.add(id);
  }

  /** Resolves after the next look at all of them, which callers share. */
  recheck(): Promise<void> {
    return (this.polling ??= sleep(POLL_MS)
      .then(() => this.check([...this.ids]))
      .finally(() => (this.polling = undefined)));
  }
}
