import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * A row is a task's request to run under a skill's concurrency key. `most` is the limit that it asked under, and `turn`
 * its place among those that wait. `fence` names the execution that uses a granted permit, and is null until the task
 * has woken. There is no foreign key, whose check would wait for the task's row with the key locked.
 */
export class CreatePermits1798934400301 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.permits (
        task_id uuid PRIMARY KEY,
        key     uuid NOT NULL,
        agent   text COLLATE "C" NOT NULL,
        tenant  text NOT NULL,
        most    integer NOT NULL,
        turn    bigint NOT NULL,
        granted boolean NOT NULL DEFAULT false,
        fence   integer
      );
      CREATE INDEX permits_granted ON rookery.permits (key) WHERE granted;
      CREATE INDEX permits_awaited ON rookery.permits (key, turn, task_id) WHERE NOT granted;
      CREATE INDEX permits_awaited_by_tenant ON rookery.permits (key, tenant, turn) WHERE NOT granted;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.permits');
  }
}
