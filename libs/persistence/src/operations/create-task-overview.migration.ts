import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * All that dashboards may see of a task: no user, message, artifact or step result. The role is the operator's to
 * create, so that apps need neither its password nor the right to create roles.
 */
export class CreateTaskOverview1798848000042 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(String.raw`
      CREATE VIEW rookery.task_overview WITH (security_barrier) AS
        SELECT t.id, t.agent, t.skill, t.state, t.tenant, t.trace_id, t.run AS runs, t.created_at, t.updated_at,
          e.message #>> '{metadata,error,code}' AS error_code,
          e.message #>> '{metadata,error,step}' AS failed_step,
          -- A rejection tends to quote the request. The orchestrator's message holds the answers beside its reason.
          CASE WHEN t.state = 'failed' THEN
            left(coalesce(e.message #>> '{metadata,error,reason}', e.message #>> '{parts,0,text}'), 300)
          END AS error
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

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP VIEW rookery.task_overview');
  }
}
