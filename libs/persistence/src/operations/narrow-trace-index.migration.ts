import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Like the other search indexes, `tasks_by_trace` need not hold a task while `tasks_to_claim` does. */
export class NarrowTraceIndex1798935000400 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX rookery.tasks_by_trace;
      CREATE INDEX tasks_by_trace ON rookery.tasks (trace_id) WHERE lease_until IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX rookery.tasks_by_trace; CREATE INDEX tasks_by_trace ON rookery.tasks (trace_id)');
  }
}
