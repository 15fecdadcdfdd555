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

      -- A function takes its own snapshot, so after a wait for the task's lock it sees what the holder added.
      CREATE FUNCTION rookery.has_room_for_webhook(task uuid, webhook text, most integer) RETURNS boolean
      LANGUAGE plpgsql AS $$ BEGIN
        PERFORM FROM rookery.tasks WHERE id = task FOR NO KEY UPDATE;
        RETURN (SELECT count(*) FROM rookery.push_configs WHERE task_id = task AND id <> webhook) < most;
      END $$;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION rookery.has_room_for_webhook; DROP TABLE rookery.push_configs');
  }
}
