import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Dashboards read `task_overview` across tenants, and a failure's text may quote a user, so the view loses it. */
export class HideFailureText1798934400200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(String.raw`
      DROP VIEW rookery.task_overview;
      CREATE VIEW rookery.task_overview WITH (security_barrier) AS
        SELECT t.id, t.agent, t.skill, t.state, t.tenant, t.trace_id, t.fence AS runs, t.created_at, t.updated_at,
          e.message #>> '{metadata,error,code}' AS error_code,
          e.message #>> '{metadata,error,step}' AS failed_step
        FROM rookery.tasks t
        LEFT JOIN LATERAL (
          -- PostgreSQL's JSON refuses U+0000 and lone surrogates.
          SELECT regexp_replace(body, '(?<!\\)((?:\\\\)*)\\u(?:0000|d[89a-f]..)', '\1\\ufffd', 'g')::json -> 'message'
          FROM rookery.task_events
          WHERE t.state IN ('failed', 'rejected') AND task_id = t.id AND type = 'status'
          ORDER BY seq DESC LIMIT 1
        ) e (message) ON true;

      DO $$ BEGIN
        IF to_regrole('rookery_monitor') IS NOT NULL THEN
          GRANT USAGE ON SCHEMA rookery TO rookery_monitor;
          GRANT SELECT ON rookery.task_overview TO rookery_monitor;
        END IF;
      END $$;
    `);
  }

  /** A leak is not put back. */
  async down(): Promise<void> {}
}
