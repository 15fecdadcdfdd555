import { sqlFunction } from './sql-function.js';
import { ENDED } from './task-row.js';

/** A task that ends with children at work, or with steps to undo, stays claimable until that is seen to. */
const NEEDS_CLEANUP = `a.lease = 'end'
  AND (coalesce(a.open_calls, t.open_calls) OR coalesce(a.undo, t.undo) = 'pending' AND a.state <> 'completed')`;

/**
 * The one statement that writes tasks: a batch of appends and openings, with their log entries, audit rows and
 * webhooks. The writes are numbered from 1, appends first, and the other rows name theirs by that `n`. For each
 * write it returns the task's newest sequence, or null if the write was a duplicate or was fenced, and left no trace.
 *
 * Each kind of row comes as a two-dimensional array, which PostgreSQL reads far faster than JSON. Bodies and details
 * come beside their rows, one to a line, which spares escaping them.
 *
 * It is a function so that its plans are kept even behind a transaction pooler, and so that they can be pinned to
 * indexes and hash joins: one made while the tables were small would otherwise go on scanning them as they grew.
 */
export const COMMIT_WRITES = sqlFunction(
  'commit_writes',
  `(
    append_ids uuid[], appends text[], entries text[], entry_bodies text,
    openings text[], opening_bodies text, audits text[], audit_details text, webhooks text[]
  ) RETURNS integer[] LANGUAGE plpgsql
  SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
  SET enable_nestloop = off SET lock_timeout = '100ms'
  AS $$
  #variable_conflict use_column
  DECLARE
    applied rookery.applied_write[];
    by_number rookery.applied_write[];
    one rookery.applied_write;
    heads integer[] := '{NULL}';
    awaited uuid[];
    parents uuid[];
    details text[] := string_to_array(audit_details, chr(10), '');
  BEGIN
    -- Appends lock their rows in the order of their ids, and only then do openings take their message keys, in
    -- the order of those. Both arrive sorted, so batches cannot deadlock.
    IF appends <> '{}' THEN
      WITH append AS (
        SELECT n, append_ids[n] AS id, appends[n][1]::integer AS fence, appends[n][2]::integer AS seq,
          appends[n][3]::integer AS count, appends[n][4]::integer AS size, appends[n][5] AS state,
          appends[n][6]::timestamptz AS at, appends[n][7]::boolean AS open_calls, appends[n][8] AS lease,
          appends[n][9] AS worker, appends[n][10]::integer AS lease_ms, appends[n][11] AS actors,
          appends[n][12]::timestamptz AS wake_at, appends[n][13] AS undo
        FROM generate_subscripts(appends, 1) n
      ),
      appended AS (
        UPDATE rookery.tasks t SET
          seq = t.seq + a.count,
          size = t.size + a.size,
          state = coalesce(a.state, t.state),
          updated_at = coalesce(a.at, t.updated_at),
          open_calls = coalesce(a.open_calls, t.open_calls),
          fence = t.fence + (a.lease = 'turn')::integer,
          attempts = CASE WHEN a.lease IN ('turn', 'wait') THEN (a.worker IS NOT NULL)::integer ELSE t.attempts END,
          group_size = CASE WHEN a.lease NOT IN ('turn', 'wait') THEN t.group_size END,
          crashes = CASE WHEN a.lease NOT IN ('turn', 'wait') THEN t.crashes END,
          wake_at = CASE a.lease WHEN 'keep' THEN t.wake_at ELSE a.wake_at END,
          undo = CASE WHEN a.state IS DISTINCT FROM 'completed' THEN coalesce(a.undo, t.undo) END,
          worker = CASE
            WHEN a.lease = 'turn' THEN a.worker
            WHEN a.lease IN ('keep', 'undo') OR ${NEEDS_CLEANUP} THEN t.worker
          END,
          lease_until = CASE
            WHEN a.lease = 'turn' THEN now() + coalesce(a.lease_ms, 0) * interval '1 ms'
            WHEN a.lease IN ('keep', 'undo') THEN t.lease_until
            WHEN ${NEEDS_CLEANUP} THEN coalesce(t.lease_until, now())
          END
        FROM append a
        WHERE t.id = a.id AND t.id = ANY (append_ids)
          AND (t.state NOT IN ${ENDED} OR a.lease = 'undo')
          AND (a.fence IS NULL OR t.fence = a.fence AND t.seq = a.seq)
        RETURNING a.n, t.id, t.seq - a.count AS base, t.seq AS head,
          t.agent, t.tenant, t.issuer, t.subject, a.actors, t.trace_id, t.awaited_by
      ),
      entry AS (
        SELECT w.id, w.base + entries[i][2]::integer AS seq, entries[i][3] AS type,
          entries[i][4]::uuid AS message_key, entries[i][5] AS artifact_id, body
        FROM string_to_table(entry_bodies, chr(10)) WITH ORDINALITY e(body, i)
        JOIN appended w ON w.n = entries[i][1]::integer
      ),
      new_events AS (
        INSERT INTO rookery.task_events (task_id, seq, type, message_key, body)
        SELECT id, seq, type, message_key, body FROM entry WHERE type <> 'artifact'
      ),
      new_artifacts AS (
        INSERT INTO rookery.artifacts (task_id, seq, artifact_id, body)
        SELECT id, seq, artifact_id, body FROM entry WHERE type = 'artifact'
      )
      SELECT array_agg((n, id, base, head, agent, tenant, issuer, subject, actors, trace_id)::rookery.applied_write),
        array_agg(id) FILTER (WHERE awaited_by IS NOT NULL), array_agg(awaited_by) FILTER (WHERE awaited_by IS NOT NULL)
      INTO applied, awaited, parents FROM appended;

      IF awaited IS NOT NULL THEN
        UPDATE rookery.tasks SET awaited_by = NULL WHERE id = ANY (awaited);
        INSERT INTO rookery.wakeups SELECT id, agent FROM rookery.tasks WHERE id = ANY (parents);
        PERFORM pg_notify('wakeups:' || agent, '') FROM rookery.tasks WHERE id = ANY (parents);
      END IF;

      -- A statement of its own sees a webhook that was registered while this batch waited for its task's row.
      UPDATE rookery.push_configs p SET head = (SELECT seq FROM rookery.tasks WHERE id = p.task_id)
      WHERE p.task_id = ANY (append_ids);
    END IF;

    IF openings <> '{}' THEN
      WITH opening AS (
        SELECT cardinality(append_ids) + i AS n, openings[i][1]::uuid AS id, openings[i][2] AS agent,
          openings[i][3] AS skill, openings[i][4] AS context_id, openings[i][5]::boolean AS hidden,
          openings[i][6]::uuid AS owner, openings[i][7] AS tenant, openings[i][8] AS issuer,
          openings[i][9] AS subject, openings[i][10] AS actor, openings[i][11] AS trace_id,
          openings[i][12] AS state, openings[i][13]::timestamptz AS at, openings[i][14] AS worker,
          openings[i][15]::integer AS lease_ms, openings[i][16]::uuid AS message_key, openings[i][17] AS actors,
          openings[i][18]::uuid AS root_id, openings[i][19] AS version_range, openings[i][20]::integer AS cut_size,
          body
        FROM string_to_table(opening_bodies, chr(10)) WITH ORDINALITY o(body, i)
      ),
      first_turn AS (
        INSERT INTO rookery.task_events (task_id, seq, type, message_key, body)
        SELECT id, 1, 'turn', message_key, body FROM opening
        ON CONFLICT (message_key) WHERE message_key IS NOT NULL DO NOTHING
        RETURNING task_id
      ),
      opened AS (
        SELECT * FROM opening WHERE id IN (SELECT task_id FROM first_turn)
      ),
      new_tasks AS (
        INSERT INTO rookery.tasks (
          id, agent, skill, context_id, state, hidden, owner, tenant, issuer, subject, actor, trace_id,
          root_id, version_range, seq, size, fence, attempts, worker, lease_until, created_at, updated_at)
        SELECT id, agent, skill, context_id, state, hidden, owner, tenant, issuer, subject, actor, trace_id,
          root_id, version_range, 1, octet_length(body) + cut_size, 1, (worker IS NOT NULL)::integer, worker,
          now() + coalesce(lease_ms, 0) * interval '1 ms', at, at
        FROM opened
      )
      SELECT applied || array_agg(
        (n, id, 0, 1, agent, tenant, issuer, subject, actors, trace_id)::rookery.applied_write
      ) INTO applied FROM opened;
    END IF;

    FOREACH one IN ARRAY coalesce(applied, '{}') LOOP
      by_number[one.n] := one;
      heads[one.n] := one.head;
    END LOOP;

    IF audits <> '{}' THEN
      INSERT INTO rookery.audit_logs (action, tenant, issuer, subject, actors, agent, task_id, trace_id, detail)
      SELECT audits[i][2], (w).tenant, (w).issuer, (w).subject, (w).actors, (w).agent, (w).id, (w).trace_id, details[i]
      FROM (SELECT i, by_number[audits[i][1]::integer] AS w FROM generate_subscripts(audits, 1) i OFFSET 0) audit
      WHERE (w).n IS NOT NULL;
    END IF;

    IF webhooks <> '{}' THEN
      INSERT INTO rookery.push_configs (task_id, id, agent, version, sealed, cursor, head)
      SELECT w.id, webhooks[i][2], w.agent, webhooks[i][3], webhooks[i][4], w.base, w.head
      FROM generate_subscripts(webhooks, 1) i JOIN unnest(applied) w ON w.n = webhooks[i][1]::integer
      ON CONFLICT (task_id, id) DO UPDATE SET version = excluded.version, sealed = excluded.sealed;
    END IF;

    RETURN heads;
  END $$`,
);
