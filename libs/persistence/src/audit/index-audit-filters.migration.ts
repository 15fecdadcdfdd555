import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Every audit row pays for these. Neither holds the id, so equal keys are stored once, and the first stays small enough
 * to be read through for any of its columns. `text_pattern_ops` compares bytes, and serves `starts_with`.
 */
export class IndexAuditFilters1798934400920 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX audit_logs_by_kind
        ON rookery.audit_logs (action text_pattern_ops, tenant text_pattern_ops, agent text_pattern_ops);
      CREATE INDEX audit_logs_by_subject ON rookery.audit_logs (subject text_pattern_ops);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX rookery.audit_logs_by_kind, rookery.audit_logs_by_subject');
  }
}
