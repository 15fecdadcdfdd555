import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * A webhook is a cursor over its task's log, and has events waiting while `cursor < head`. `due_at` is the end of its
 * back-off, or of the lease of the replica that holds `claim`.
 */
export class CreatePushConfigs1798848000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.push_configs (
        task_id  uuid NOT NULL REFERENCES rookery.tasks ON DELETE CASCADE,
        id       text NOT NULL,
        agent    text NOT NULL,
        version  text NOT NULL,
        sealed   text NOT NULL,
        cursor   integer NOT NULL,
        head     integer NOT NULL,
        due_at   timestamptz NOT NULL DEFAULT now(),
        failures integer NOT NULL DEFAULT 0,
        claim    uuid,
        PRIMARY KEY (task_id, id)
      );
      CREATE INDEX push_configs_pending ON rookery.push_configs (agent, due_at) WHERE cursor < head;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.push_configs');
  }
}
