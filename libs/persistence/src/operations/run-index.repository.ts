import { Injectable } from '@nestjs/common';
import type { TaskRow } from '../commit/task-row.js';
import { Database } from '../database/database.js';

/** A run that the audit log has new rows for. */
export interface ChangedRun extends Pick<TaskRow, 'id' | 'owner' | 'tenant' | 'subject' | 'skill'> {
  /** The beginning of its first entry. */
  opening: string;
  /** The details of its new rows about routing and calls. */
  details: string[];
  /** As indexed so far. */
  skills: string[];
}

export interface IndexedRun {
  id: string;
  terms: string[];
  skills: string[];
}

const AUDIT_ROWS_AT_ONCE = 2000;
/** So many rows of other agents are passed over at once. */
const SKIPPED_AT_ONCE = 50_000;

const BEHIND = `rookery.run_index_cursor c
  JOIN (SELECT last_id AS sealed FROM rookery.audit_seals ORDER BY seq DESC LIMIT 1) seal ON audit_id < sealed`;

/** The audit rows to take in, from the next one of the agent `$1`. If none is near, the range is empty. */
const NEXT_RANGE = `
  SELECT coalesce(first.id - 1, horizon) AS after, least(coalesce(first.id + ${AUDIT_ROWS_AT_ONCE}, horizon), sealed) AS until, sealed
  FROM ${BEHIND},
    LATERAL (SELECT least(min(id) + ${SKIPPED_AT_ONCE}, sealed) AS horizon FROM rookery.audit_logs WHERE id > audit_id) near
    LEFT JOIN LATERAL (
      SELECT id FROM (SELECT id, agent FROM rookery.audit_logs WHERE id > audit_id AND id <= horizon ORDER BY id OFFSET 0) unread
      WHERE agent = $1 LIMIT 1
    ) first ON true
  FOR UPDATE OF c SKIP LOCKED`;

/** A first entry may hold whole files, so only its beginning is read. */
const OPENING = `(SELECT substr(body, 1, 8192) FROM rookery.task_events WHERE task_id = t.id AND seq = 1)`;
/** As JSON, which the driver parses far faster than an array. */
const SKILLS = `to_json(coalesce((SELECT skills FROM rookery.run_index WHERE id = t.id), '{}'))`;

/** What runs are searched by. The audit log is its feed of changes, since no row appears late among the sealed ones. */
@Injectable()
export class RunIndexRepository {
  constructor(private readonly database: Database) {}

  /** Takes in the next audit rows, unless another replica is at it. Gives whether more are waiting. */
  async advance(agent: string, index: (run: ChangedRun) => IndexedRun): Promise<boolean> {
    if ((await this.database.query(`SELECT FROM ${BEHIND}`)).length === 0) return false;
    return this.database.dataSource.transaction(async (transaction) => {
      // A frozen replica must not keep the cursor, or the rows of the runs.
      await transaction.query(`SET LOCAL idle_in_transaction_session_timeout = '5s'`);
      const [range] = await transaction.query<Record<'after' | 'until' | 'sealed', string>[]>(NEXT_RANGE, [agent]);
      if (!range) return false;
      const changed = await transaction.query<ChangedRun[]>(
        `SELECT t.id, t.owner, t.tenant, t.subject, t.skill, coalesce(${OPENING}, '') AS opening, to_json(a.details) AS details,
           ${SKILLS} AS skills
         FROM (
           SELECT task_id, array_remove(array_agg(CASE WHEN action <> 'task.accepted' THEN detail END ORDER BY id), NULL) AS details
           FROM (SELECT * FROM rookery.audit_logs WHERE id > $1 AND id <= $2 OFFSET 0) unread
           WHERE agent = $3 AND action IN ('task.accepted', 'routing.decided', 'routing.clarified', 'call.started')
           GROUP BY task_id
         ) a, LATERAL (SELECT * FROM rookery.tasks WHERE id = a.task_id OFFSET 0) t`,
        [range.after, range.until, agent],
      );
      await transaction.query(
        `WITH moved AS (UPDATE rookery.run_index_cursor SET audit_id = $2)
         INSERT INTO rookery.run_index
         SELECT r.* FROM (SELECT * FROM json_to_recordset($1) r(id uuid, terms text[], skills text[]) ORDER BY id) r,
           LATERAL (SELECT FROM rookery.tasks WHERE id = r.id FOR KEY SHARE) stored
         ON CONFLICT (id) DO UPDATE SET terms = excluded.terms, skills = excluded.skills
           WHERE (run_index.terms, run_index.skills) <> (excluded.terms, excluded.skills)`,
        [JSON.stringify(changed.map(index)), range.until],
      );
      return range.until !== range.sealed;
    });
  }

  /** What tells these runs apart in a list. */
  async previews(ids: string[]): Promise<Map<string, Pick<ChangedRun, 'opening' | 'skills'>>> {
    const rows = await this.database.query<Pick<ChangedRun, 'id' | 'opening' | 'skills'>>(
      `SELECT t.id, coalesce(${OPENING}, '') AS opening, ${SKILLS} AS skills
       FROM unnest($1::uuid[]) t(id)`,
      [ids],
    );
    return new Map(rows.map((row) => [row.id, row]));
  }
}
