import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateWorkflows1798848000040 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE rookery.workflows (
        tenant     text NOT NULL,
        name       text COLLATE "C" NOT NULL,
        version    integer NOT NULL,
        current    boolean NOT NULL,
        definition text NOT NULL,
        saved_by   text NOT NULL,
        saved_at   timestamptz NOT NULL,
        PRIMARY KEY (tenant, name, version)
      );
      CREATE UNIQUE INDEX workflows_current ON rookery.workflows (tenant, name) WHERE current;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.workflows');
  }
}
