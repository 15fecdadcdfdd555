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
      -- A task's rows share its trace, so one entry per task is enough to find them all.
      CREATE INDEX audit_logs_by_trace ON rookery.audit_logs (trace_id) WHERE action = 'task.accepted' OR task_id IS NULL;
      CREATE INDEX audit_logs_by_time ON rookery.audit_logs USING brin (at);

      CREATE TABLE rookery.audit_seals (
        seq       integer PRIMARY KEY,
        after_id  bigint NOT NULL,
        last_id   bigint NOT NULL,
        sealed_at timestamptz NOT NULL,
        digest    bytea NOT NULL,
        marks     bytea NOT NULL,
        previous  text NOT NULL,
        signature text NOT NULL
      );
      ALTER TABLE rookery.audit_seals ALTER marks SET STORAGE EXTERNAL;

      -- Where the chain begins once its oldest part has been pruned: the last seal that is gone.
      CREATE TABLE rookery.audit_start (
        one       boolean PRIMARY KEY DEFAULT true CHECK (one),
        seq       integer NOT NULL,
        last_id   bigint NOT NULL,
        signature text NOT NULL,
        proof     text NOT NULL
      );

      -- This stops mistakes. Whoever may switch it off is what the seals are for.
      CREATE FUNCTION rookery.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF TG_OP = 'DELETE' AND current_setting('rookery.pruning', true) = 'on' THEN RETURN NULL; END IF;
        RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
      END $$;
      CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON rookery.audit_logs
        EXECUTE FUNCTION rookery.refuse_change();
      CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON rookery.audit_seals
        EXECUTE FUNCTION rookery.refuse_change();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE rookery.audit_start, rookery.audit_seals, rookery.audit_logs; DROP FUNCTION rookery.refuse_change',
    );
  }
}
