import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A webhook that was given up remembers when and why, and the last event that it had delivered by then. */
export class KeepUndelivered1798934400400 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE rookery.push_configs
        ADD given_up_at timestamptz, ADD given_up_after integer, ADD problem text;
      CREATE INDEX push_configs_given_up ON rookery.push_configs (agent) WHERE given_up_at IS NOT NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE rookery.push_configs DROP given_up_at, DROP given_up_after, DROP problem');
  }
}
