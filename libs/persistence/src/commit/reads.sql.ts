import { INDEX_ORDER, sqlFunction } from './sql-function.js';
import { STORED_TASK, STORED_TASK_COLUMNS } from './task-row.js';

/**
 * The statements of `GroupRead`. Each takes an array for each argument, and calls one read's arguments `r`. They are
 * functions so that their plans are kept behind any pooler, and stay on the indexes whatever the statistics say.
 */
const READ_ONLY = `LANGUAGE plpgsql STABLE ${INDEX_ORDER} AS $$ #variable_conflict use_column`;

const VISIBLE = 't.agent = r.agent AND t.owner = r.owner AND t.actor = coalesce(r.actor, t.actor) AND NOT t.hidden';

/** Entries of task `t`, one to a line after its `seq`, since a row costs more to read than a short entry. */
const logWhere = (condition: string): string => `(
  SELECT string_agg(l.seq || ' ' || l.body, E'\\n' ORDER BY l.seq) FROM rookery.task_log l
  WHERE l.task_id = t.id AND l.seq <= t.seq AND ${condition})`;

const OF_TYPES = `(r.types IS NULL OR l.type = ANY (string_to_array(r.types, ',')))`;

/** A task that its reader may see, with its log if that is within `log_bytes`. */
export const FIND_TASKS = sqlFunction(
  'find_tasks',
  `(ids uuid[], agents text[], owners uuid[], actors text[], log_bytes integer[])
  RETURNS TABLE (n integer, ${STORED_TASK_COLUMNS}, log text) ${READ_ONLY}
  BEGIN
    RETURN QUERY
    SELECT r.n::integer, ${STORED_TASK}, CASE WHEN t.size <= r.log_bytes THEN ${logWhere('true')} END
    FROM unnest(ids, agents, owners, actors, log_bytes) WITH ORDINALITY r (id, agent, owner, actor, log_bytes, n),
      LATERAL (SELECT * FROM rookery.tasks WHERE id = r.id OFFSET 0) t
    WHERE ${VISIBLE};
  END $$`,
);

/** The logs of some tasks, each from `after` up to its `seq`. A read's ids, seqs and types are lists with commas. */
export const READ_LOGS = sqlFunction(
  'read_logs',
  `(ids text[], seqs text[], afters integer[], types text[]) RETURNS TABLE (n integer, id uuid, log text) ${READ_ONLY}
  BEGIN
    RETURN QUERY
    SELECT r.n::integer, t.id, ${logWhere(`l.seq > r.after AND ${OF_TYPES}`)}
    FROM unnest(ids, seqs, afters, types) WITH ORDINALITY r (ids, seqs, after, types, n),
      unnest(string_to_array(r.ids, ',')::uuid[], string_to_array(r.seqs, ',')::integer[]) t (id, seq);
  END $$`,
);

const MATCHES = `${VISIBLE} AND t.state = coalesce(r.state, t.state) AND t.updated_at >= r.since`;
const AFTER_CURSOR = '(updated_at, id) < (r.cursor_at, r.cursor_id)';

const ofOwner = (condition = 'true'): string => `(
  SELECT * FROM rookery.tasks WHERE owner = r.owner AND agent = r.agent AND updated_at >= r.since AND ${condition}
  ORDER BY updated_at DESC, id DESC LIMIT r.most_scanned)`;

/** With `=`, the planner would drop `context_id` from the order, and might read every task by its id. */
const OF_CONTEXT = `(
  SELECT * FROM rookery.tasks WHERE context_id BETWEEN r.context_id AND r.context_id
  ORDER BY context_id, id LIMIT r.most_scanned)`;

/** An empty page is one row without a task. */
const pages = (reads: string, counted: string, listed: string): string => `
  SELECT r.n::integer, total.scanned::integer, total.matched::integer, t.place::integer, ${STORED_TASK},
    CASE WHEN t.page_size <= r.log_bytes AND t.place <= r.most_listed THEN ${logWhere(OF_TYPES)} END
  FROM r CROSS JOIN LATERAL (
    SELECT count(*) AS scanned, count(*) FILTER (WHERE ${MATCHES}) AS matched FROM ${counted} t
  ) total LEFT JOIN LATERAL (
    SELECT *, sum(size) OVER page AS page_size, row_number() OVER page AS place FROM (
      SELECT * FROM ${listed} t WHERE ${MATCHES} AND ${AFTER_CURSOR}
      ORDER BY updated_at DESC, id DESC LIMIT r.most_listed + 1
    ) t WINDOW page AS (ORDER BY updated_at DESC, id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
  ) t ON true
  WHERE ${reads}`;

/**
 * A page of tasks and one more, the number that match, and the page's logs if together they are within `log_bytes`. It
 * looks at no more than `most_scanned` tasks of the context, or else of the owner, and says how many it looked at.
 */
export const LIST_TASKS = sqlFunction(
  'list_tasks',
  `(
    agents text[], owners uuid[], actors text[], context_ids text[], states text[], sinces timestamptz[],
    cursor_ats timestamptz[], cursor_ids uuid[], most_listed integer[], most_scanned integer[],
    log_bytes integer[], types text[]
  ) RETURNS TABLE (n integer, scanned integer, matched integer, place integer, ${STORED_TASK_COLUMNS}, log text)
  ${READ_ONLY}
  BEGIN
    RETURN QUERY
    WITH r AS (
      SELECT * FROM unnest(
        agents, owners, actors, context_ids, states, sinces, cursor_ats, cursor_ids, most_listed, most_scanned, log_bytes, types
      ) WITH ORDINALITY r (
        agent, owner, actor, context_id, state, since, cursor_at, cursor_id, most_listed, most_scanned, log_bytes, types, n
      )
    )
    ${pages('r.context_id IS NULL', ofOwner(), ofOwner(AFTER_CURSOR))}
    UNION ALL
    ${pages('r.context_id IS NOT NULL', OF_CONTEXT, OF_CONTEXT)};
  END $$`,
);
