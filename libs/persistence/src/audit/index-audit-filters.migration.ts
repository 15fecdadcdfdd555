import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Every audit row pays for this index, so one serves all four filters. It does not hold the id, so equal keys are stored
 * once, and it stays small enough to be read through for any of its columns. `text_pattern_ops` compares bytes, and
 * serves `starts_with`.
 */
export class IndexAuditFilters1798934400920 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX audit_logs_by_filter ON rookery.audit_logs
        (action text_pattern_ops, tenant text_pattern_ops, agent text_pattern_ops, subject text_pattern_ops)
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX rookery.audit_logs_by_filter');
  }
}
