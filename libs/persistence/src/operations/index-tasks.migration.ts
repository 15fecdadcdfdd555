import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Every task pays for each of these twice, so one index serves tenant, agent and skill in any combination. */
export class IndexTasks1798848000041 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX tasks_by_skill ON rookery.tasks (tenant COLLATE "C", agent, skill COLLATE "C", id);
      CREATE INDEX tasks_by_subject ON rookery.tasks (subject COLLATE "C", id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX rookery.tasks_by_skill, rookery.tasks_by_subject');
  }
}
