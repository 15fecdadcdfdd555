import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddExamples1798934400850 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE rookery.agents ADD COLUMN examples jsonb');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE rookery.agents DROP COLUMN examples');
  }
}
