import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateAuditLogs1798848000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.audit_logs (
        id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        at       timestamptz NOT NULL DEFAULT now(),
        action   text NOT NULL,
        tenant   text NOT NULL,
        issuer   text NOT NULL,
        subject  text NOT NULL,
        actors   text NOT NULL DEFAULT '',
        agent    text,
        task_id  uuid,
        trace_id text,
        detail   text
      );
      CREATE INDEX audit_logs_by_task ON rookery.audit_logs (task_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.audit_logs');
  }
}
