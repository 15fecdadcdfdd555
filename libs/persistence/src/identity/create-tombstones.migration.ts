import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * A step may outlive its task, on a replica that nobody can reach. So erasure leaves a tombstone for the user, and a
 * trigger on each marked table refuses their rows while it stands.
 */
export class CreateTombstones1798934400100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.tombstones (
        user_digest bytea PRIMARY KEY,
        expires_at  timestamptz NOT NULL
      );

      CREATE FUNCTION rookery.user_digest(tenant text, issuer text, subject text) RETURNS bytea
      LANGUAGE sql STABLE AS $$
        SELECT sha256(convert_to(json_build_array(tenant, issuer, subject)::text, 'UTF8'))
      $$;

      -- Users share 32 advisory locks, so that a write of many users' rows cannot fill the lock table.
      CREATE FUNCTION rookery.erasure_lock(digest bytea) RETURNS bigint
      LANGUAGE sql IMMUTABLE AS $$
        SELECT hashtextextended('rookery.erasure', get_byte(digest, 0) % 32)
      $$;

      -- It runs as its owner, because an agent's own role may have no rights in this schema.
      CREATE FUNCTION rookery.refuse_erased_user() RETURNS trigger
      LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
      DECLARE
        digest bytea := rookery.user_digest(NEW.tenant::text, NEW.issuer::text, NEW.subject::text);
      BEGIN
        -- Erasure takes this lock exclusively. A write either commits before the rows are deleted, or sees the tombstone.
        PERFORM pg_advisory_xact_lock_shared(rookery.erasure_lock(digest));
        PERFORM FROM rookery.tombstones WHERE user_digest = digest AND expires_at > now();
        IF NOT FOUND THEN RETURN NULL; END IF;

        -- Erasure succeeds only once the user has no task, so a task shows that they have returned.
        PERFORM FROM rookery.tasks
        WHERE tenant = NEW.tenant::text AND issuer = NEW.issuer::text AND subject = NEW.subject::text LIMIT 1;
        IF NOT FOUND THEN
          RAISE EXCEPTION 'This row of % belongs to a user who was just erased, and has not returned', TG_TABLE_NAME
          USING ERRCODE = 'integrity_constraint_violation';
        END IF;
        DELETE FROM rookery.tombstones WHERE user_digest = digest;
        RETURN NULL;
      END $$;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP FUNCTION rookery.refuse_erased_user, rookery.erasure_lock, rookery.user_digest CASCADE;
      DROP TABLE rookery.tombstones;
    `);
  }
}
