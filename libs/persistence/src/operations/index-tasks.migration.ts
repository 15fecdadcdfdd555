import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Every task pays for these, so one serves tenant, agent and skill in any combination, and neither holds a task while
 * it has a lease: its row is still being rewritten, and `tasks_to_claim` finds it.
 */
export class IndexTasks1798848000041 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX tasks_by_skill ON rookery.tasks (tenant COLLATE "C", agent, skill COLLATE "C", id)
        WHERE lease_until IS NULL;
      CREATE INDEX tasks_by_subject ON rookery.tasks (subject COLLATE "C", id) WHERE lease_until IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX rookery.tasks_by_skill, rookery.tasks_by_subject');
  }
}
