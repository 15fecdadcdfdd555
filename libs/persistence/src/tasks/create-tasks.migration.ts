import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * A task's log is `task_events` and `artifacts` together: they share one sequence per task. Bodies are JSON kept as
 * text, because `jsonb` refuses U+0000 and lone surrogates. There are no foreign keys, since one statement writes all
 * three tables and checking each row again would cost more than writing it.
 */
export class CreateTasks1798848000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.tasks (
        id          uuid PRIMARY KEY,
        agent       text COLLATE "C" NOT NULL,
        skill       text NOT NULL,
        context_id  text COLLATE "C" NOT NULL,
        state       text COLLATE "C" NOT NULL,
        hidden      boolean NOT NULL,
        owner       uuid NOT NULL,
        tenant      text NOT NULL,
        issuer      text NOT NULL,
        subject     text NOT NULL,
        actor       text NOT NULL,
        trace_id    text COLLATE "C" NOT NULL,
        seq         integer NOT NULL,
        size        integer NOT NULL,
        run         integer NOT NULL,
        attempts    integer NOT NULL,
        worker      text,
        lease_until timestamptz,
        open_calls  boolean NOT NULL DEFAULT false,
        created_at  timestamptz NOT NULL,
        updated_at  timestamptz NOT NULL
      ) WITH (autovacuum_vacuum_scale_factor = 0.05);
      CREATE INDEX tasks_by_owner ON rookery.tasks (owner, agent, updated_at, id);
      CREATE INDEX tasks_by_context ON rookery.tasks (context_id, id);
      CREATE INDEX tasks_by_trace ON rookery.tasks (trace_id);
      CREATE INDEX tasks_to_claim ON rookery.tasks (agent, lease_until) WHERE lease_until IS NOT NULL;
      -- Nearly every task goes from working to completed, and never enters this index.
      CREATE INDEX tasks_by_rare_state ON rookery.tasks (state, updated_at) WHERE state NOT IN ('working', 'completed');

      CREATE TABLE rookery.task_events (
        task_id     uuid NOT NULL,
        seq         integer NOT NULL,
        type        text NOT NULL,
        message_key uuid,
        body        text NOT NULL,
        PRIMARY KEY (task_id, seq)
      );
      CREATE UNIQUE INDEX task_events_by_message ON rookery.task_events (message_key) WHERE message_key IS NOT NULL;

      CREATE TABLE rookery.artifacts (
        task_id     uuid NOT NULL,
        seq         integer NOT NULL,
        artifact_id text NOT NULL,
        body        text NOT NULL,
        PRIMARY KEY (task_id, seq)
      );

      CREATE VIEW rookery.task_log AS
        SELECT task_id, seq, type, body FROM rookery.task_events
        UNION ALL
        SELECT task_id, seq, 'artifact', body FROM rookery.artifacts;

      -- The default compression is several times slower on large files. Not every build has this one.
      DO $$ BEGIN
        ALTER TABLE rookery.task_events ALTER body SET COMPRESSION lz4;
        ALTER TABLE rookery.artifacts ALTER body SET COMPRESSION lz4;
      EXCEPTION WHEN feature_not_supported THEN
        ALTER TABLE rookery.task_events ALTER body SET STORAGE EXTERNAL;
        ALTER TABLE rookery.artifacts ALTER body SET STORAGE EXTERNAL;
      END $$;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.artifacts, rookery.task_events, rookery.tasks CASCADE');
  }
}
