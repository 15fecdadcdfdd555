import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * A row of `files` is one try at writing a file, named by `content`. Its public `id` is unique only among stored files,
 * so two executions can write the same file and the second gives way. A row outlives its bytes, wherever those are.
 */
export class CreateFiles1798934400500 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.files (
        content    uuid PRIMARY KEY,
        id         uuid,
        state      text NOT NULL CHECK (state IN ('writing', 'stored', 'deleting')),
        tenant     text NOT NULL,
        issuer     text NOT NULL,
        subject    text NOT NULL,
        -- The FILES_URL that holds the bytes, or '' for file_chunks.
        store      text NOT NULL,
        -- An inline file is part of a log. It has no URL, and is not charged to its tenant.
        inline     boolean NOT NULL DEFAULT false,
        url        text,
        size       bigint NOT NULL DEFAULT 0,
        sha256     text,
        filename   text,
        media_type text,
        link_key   uuid NOT NULL DEFAULT gen_random_uuid(),
        -- When the sweep next looks at the row. Null while a task is known to use the file.
        check_at   timestamptz
      );
      CREATE UNIQUE INDEX files_by_id ON rookery.files (id) WHERE state = 'stored';
      CREATE INDEX files_to_check ON rookery.files (check_at) WHERE check_at IS NOT NULL;

      CREATE TABLE rookery.file_chunks (
        content uuid NOT NULL REFERENCES rookery.files ON DELETE CASCADE,
        n       integer NOT NULL,
        bytes   bytea NOT NULL,
        PRIMARY KEY (content, n)
      );
      ALTER TABLE rookery.file_chunks ALTER bytes SET STORAGE EXTERNAL;

      -- A use is noted before its task is committed, so task_id is no foreign key.
      CREATE TABLE rookery.file_uses (
        content  uuid NOT NULL REFERENCES rookery.files ON DELETE CASCADE,
        task_id  uuid NOT NULL,
        noted_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (content, task_id)
      );
      CREATE INDEX file_uses_by_task ON rookery.file_uses (task_id);

      CREATE TABLE rookery.file_links (
        content    uuid NOT NULL REFERENCES rookery.files ON DELETE CASCADE,
        digest     bytea NOT NULL,
        expires_at timestamptz NOT NULL,
        PRIMARY KEY (content, digest)
      );

      CREATE TABLE rookery.file_usage (tenant text PRIMARY KEY, bytes bigint NOT NULL);

      -- A file costs at least 1 KiB, so that the limit also bounds their number.
      CREATE FUNCTION rookery.charge_file() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF coalesce(NEW.inline, OLD.inline) THEN RETURN NULL; END IF;
        INSERT INTO rookery.file_usage AS u VALUES (
          coalesce(NEW.tenant, OLD.tenant),
          CASE WHEN TG_OP = 'DELETE' THEN 0 ELSE greatest(NEW.size, 1024) END
            - CASE WHEN TG_OP = 'INSERT' THEN 0 ELSE greatest(OLD.size, 1024) END)
        ON CONFLICT (tenant) DO UPDATE SET bytes = u.bytes + excluded.bytes;
        RETURN NULL;
      END $$;
      CREATE TRIGGER charge AFTER INSERT OR UPDATE OF size OR DELETE ON rookery.files
        FOR EACH ROW EXECUTE FUNCTION rookery.charge_file();

      -- However tasks are deleted, the sweep looks at their files again.
      CREATE FUNCTION rookery.release_files() RETURNS trigger LANGUAGE plpgsql AS $$
      DECLARE
        ids uuid[] := ARRAY(SELECT id FROM deleted);
      BEGIN
        UPDATE rookery.files SET check_at = now() WHERE content = ANY (ARRAY(
          SELECT content FROM rookery.files
          WHERE content IN (SELECT content FROM rookery.file_uses WHERE task_id = ANY (ids))
          ORDER BY content FOR NO KEY UPDATE));
        DELETE FROM rookery.file_uses WHERE task_id = ANY (ids);
        RETURN NULL;
      END $$;
      CREATE TRIGGER release_files AFTER DELETE ON rookery.tasks REFERENCING OLD TABLE AS deleted
        FOR EACH STATEMENT EXECUTE FUNCTION rookery.release_files();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP FUNCTION rookery.release_files, rookery.charge_file CASCADE;
      DROP TABLE rookery.file_usage, rookery.file_links, rookery.file_uses, rookery.file_chunks, rookery.files;
    `);
  }
}
