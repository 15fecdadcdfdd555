import type { MigrationInterface, QueryRunner } from 'typeorm';

/** `run_index` is filled in the background, so no task's commit writes to it. The audit index skips the rows that every task has. */
export class CreateRunIndex1798934400900 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.run_index (
        id     uuid PRIMARY KEY REFERENCES rookery.tasks ON DELETE CASCADE,
        terms  text[] COLLATE "C" NOT NULL,
        skills text[] NOT NULL
      );
      CREATE INDEX run_index_by_term ON rookery.run_index USING gin (terms);

      -- The last audit row that the index has taken in.
      CREATE TABLE rookery.run_index_cursor (audit_id bigint NOT NULL);
      INSERT INTO rookery.run_index_cursor VALUES (0);

      CREATE FUNCTION rookery.audit_words(detail text) RETURNS text LANGUAGE sql IMMUTABLE
        RETURN translate(left(detail, 8192), '"{}[]:,/<>', '          ');
      CREATE INDEX audit_logs_by_word ON rookery.audit_logs USING gin (to_tsvector('simple', rookery.audit_words(detail)))
        WHERE split_part(action, '.', 1) NOT IN ('task', 'artifact', 'routing', 'call');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE rookery.run_index, rookery.run_index_cursor; DROP FUNCTION rookery.audit_words CASCADE',
    );
  }
}
