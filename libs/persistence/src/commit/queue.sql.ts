import { INDEX_ORDER, sqlFunction } from './sql-function.js';
import { ENDED } from './task-row.js';

/** A queue fills in seconds, so statistics never describe it. Only `tasks_queued` gives these queries' order unsorted. */
const QUEUED = 'agent = agent_name AND worker IS NULL AND lease_until <= now()';
/** With `=`, the planner would drop `owner` from the order, and might read every user's tasks by their age. */
const ofUser = (owner: string): string => `owner BETWEEN ${owner} AND ${owner}`;
const NEEDS_SKILL = `(state NOT IN ${ENDED} OR undo IS NOT DISTINCT FROM 'pending')`;

/** Steps from user to user through an agent's queue, and counts up to `most` tasks of each, by what they need. */
export const SURVEY_QUEUE = sqlFunction(
  'survey_queue',
  `(agent_name text, most integer) RETURNS TABLE (
    tenant text, owner uuid, skill text, "versionRange" text, "logFormat" smallint, "groupSize" integer,
    count bigint, since timestamptz
  ) LANGUAGE plpgsql STABLE ${INDEX_ORDER} AS $$
  #variable_conflict use_column
  BEGIN
    RETURN QUERY
    WITH RECURSIVE users (id) AS (
      (SELECT owner FROM rookery.tasks WHERE ${QUEUED} ORDER BY owner, lease_until LIMIT 1)
      UNION ALL
      SELECT (SELECT owner FROM rookery.tasks WHERE ${QUEUED} AND owner > u.id ORDER BY owner, lease_until LIMIT 1)
      FROM users u WHERE u.id IS NOT NULL
    )
    SELECT tenant, owner, skill, version_range, log_format, group_size, count(*), min(lease_until)
    FROM users u, LATERAL (
      SELECT tenant, owner, CASE WHEN ${NEEDS_SKILL} THEN skill END AS skill, version_range, log_format, group_size, lease_until
      FROM rookery.tasks WHERE ${QUEUED} AND ${ofUser('u.id')} ORDER BY owner, lease_until LIMIT most
    ) queued GROUP BY 1, 2, 3, 4, 5, 6;
  END $$`,
);

/** Locks so many of each user's queued tasks, oldest first. */
export const LOCK_QUEUED = sqlFunction(
  'lock_queued',
  `(
    agent_name text, owners uuid[], counts integer[], of_group_size integer,
    newest_format integer, except_skills text[], except_ranges text[], except_ids uuid[]
  ) RETURNS TABLE (task_id uuid, since timestamptz) LANGUAGE plpgsql ROWS 10 ${INDEX_ORDER} AS $$
  BEGIN
    RETURN QUERY
    SELECT queued.* FROM unnest(owners, counts) u (id, count), LATERAL (
      SELECT id, lease_until FROM rookery.tasks
      WHERE ${QUEUED} AND ${ofUser('u.id')} AND group_size IS NOT DISTINCT FROM of_group_size
        AND log_format <= newest_format AND id NOT IN (SELECT unnest(except_ids))
        AND (skill <> ALL (except_skills) AND coalesce(version_range, '') <> ALL (except_ranges) OR NOT ${NEEDS_SKILL})
      ORDER BY owner, lease_until LIMIT u.count FOR NO KEY UPDATE SKIP LOCKED
    ) queued;
  END $$`,
);
