import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * The one statement that writes tasks: a batch of openings and appends, with their log entries, audit rows and
 * webhooks. It returns each applied write's number and the task's newest sequence. A write that is missing from the
 * result was a duplicate or was fenced, and left no trace.
 *
 * Bodies come beside their rows, one to a line, which spares escaping and scanning them a second time.
 *
 * It is a function so that its plan is kept even behind a transaction pooler, and so that the plan can be pinned to
 * indexes and hash joins: one made while the tables were small would otherwise go on scanning them as they grew.
 */
export class CreateCommitWrites1798848000003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE FUNCTION rookery.commit_writes(
        openings json, opening_bodies text, appends json, append_ids uuid[], entries json, entry_bodies text,
        audits json, webhooks json
      ) RETURNS TABLE (write integer, head integer) LANGUAGE plpgsql
      SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
      SET enable_nestloop = off SET lock_timeout = '1s'
      AS $$
      #variable_conflict use_column
      BEGIN RETURN QUERY
        WITH opening AS (
          SELECT * FROM ROWS FROM (
            string_to_table(opening_bodies, chr(10)),
            json_to_recordset(openings) AS (
              n integer, id uuid, agent text, skill text, "contextId" text, state text, hidden boolean, owner uuid,
              tenant text, issuer text, subject text, actor text, actors text, "traceId" text, at timestamptz,
              worker text, "leaseMs" integer, "messageKey" uuid)
          ) o(body)
        ),

        -- Appends lock their rows in the order of their ids, and only then do openings take their message keys, in
        -- the order of those. Both arrive sorted, so batches cannot deadlock.
        appended AS (
          UPDATE rookery.tasks t SET
            seq = t.seq + a.count,
            size = t.size + a.size,
            state = coalesce(a.state, t.state),
            updated_at = coalesce(a.at, t.updated_at),
            open_calls = coalesce(a."openCalls", t.open_calls),
            run = t.run + (a.lease = 'turn')::integer,
            attempts = CASE WHEN a.lease = 'turn' THEN (a.worker IS NOT NULL)::integer ELSE t.attempts END,
            worker = CASE
              WHEN a.lease = 'turn' THEN a.worker
              WHEN a.lease = 'keep' OR a.lease = 'end' AND coalesce(a."openCalls", t.open_calls) THEN t.worker
            END,
            -- A task that ends with children at work stays claimable until they are canceled.
            lease_until = CASE
              WHEN a.lease = 'turn' THEN now() + coalesce(a."leaseMs", 0) * interval '1 ms'
              WHEN a.lease = 'keep' THEN t.lease_until
              WHEN a.lease = 'end' AND coalesce(a."openCalls", t.open_calls) THEN coalesce(t.lease_until, now())
            END
          FROM json_to_recordset(appends) AS a(
            n integer, id uuid, run integer, seq integer, count integer, size integer, state text, at timestamptz,
            "openCalls" boolean, lease text, worker text, "leaseMs" integer, actors text)
          WHERE t.id = a.id AND t.id = ANY (append_ids)
            AND t.state NOT IN ('completed', 'failed', 'canceled', 'rejected')
            AND (a.run IS NULL OR t.run = a.run AND t.seq = a.seq)
          RETURNING a.n, t.id, t.seq - a.count AS base, t.seq AS head,
            t.agent, t.tenant, t.issuer, t.subject, a.actors, t.trace_id
        ),
        first_turn AS (
          INSERT INTO rookery.task_events (task_id, seq, type, message_key, body)
          SELECT id, 1, 'turn', "messageKey", body FROM opening WHERE (SELECT count(*) FROM appended) >= 0
          ON CONFLICT DO NOTHING
          RETURNING task_id
        ),
        opened AS (
          SELECT * FROM opening WHERE id IN (SELECT task_id FROM first_turn)
        ),
        new_tasks AS (
          INSERT INTO rookery.tasks (
            id, agent, skill, context_id, state, hidden, owner, tenant, issuer, subject, actor, trace_id,
            seq, size, run, attempts, worker, lease_until, created_at, updated_at)
          SELECT id, agent, skill, "contextId", state, hidden, owner, tenant, issuer, subject, actor, "traceId",
            1, octet_length(body), 1, (worker IS NOT NULL)::integer, worker,
            now() + coalesce("leaseMs", 0) * interval '1 ms', at, at
          FROM opened
        ),
        applied AS (
          SELECT * FROM appended
          UNION ALL
          SELECT n, id, 0, 1, agent, tenant, issuer, subject, actors, "traceId" FROM opened
        ),

        entry AS (
          SELECT w.id, w.base + e.place AS seq, e.type, e."messageKey", e."artifactId", e.body
          FROM ROWS FROM (
            string_to_table(entry_bodies, chr(10)),
            json_to_recordset(entries) AS (n integer, place integer, type text, "messageKey" uuid, "artifactId" text)
          ) e(body)
          JOIN appended w USING (n)
        ),
        new_events AS (
          INSERT INTO rookery.task_events (task_id, seq, type, message_key, body)
          SELECT id, seq, type, "messageKey", body FROM entry WHERE type <> 'artifact'
        ),
        new_artifacts AS (
          INSERT INTO rookery.artifacts (task_id, seq, artifact_id, body)
          SELECT id, seq, "artifactId", body FROM entry WHERE type = 'artifact'
        ),
        new_audit_rows AS (
          INSERT INTO rookery.audit_logs (action, tenant, issuer, subject, actors, agent, task_id, trace_id, detail)
          SELECT r.action, w.tenant, w.issuer, w.subject, w.actors, w.agent, w.id, w.trace_id, r.detail
          FROM json_to_recordset(audits) AS r(n integer, place integer, action text, detail text)
          JOIN applied w USING (n)
          ORDER BY n, r.place
        ),
        new_webhooks AS (
          INSERT INTO rookery.push_configs AS p (task_id, id, agent, version, sealed, cursor, head)
          SELECT w.id, h.id, w.agent, h.version, h.sealed, w.base, w.head
          FROM json_to_recordset(webhooks) AS h(n integer, id text, version text, sealed text)
          JOIN applied w USING (n)
          ON CONFLICT (task_id, id) DO UPDATE SET version = excluded.version, sealed = excluded.sealed
        )
        SELECT n, head FROM applied;

        -- A statement of its own sees a webhook that was registered while this batch waited for its task's row.
        UPDATE rookery.push_configs p SET head = (SELECT seq FROM rookery.tasks WHERE id = p.task_id)
        WHERE p.task_id = ANY (append_ids);
      END $$
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION rookery.commit_writes');
  }
}
