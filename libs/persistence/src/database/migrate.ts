import { type DataSource, MigrationExecutor } from 'typeorm';

/**
 * Runs the pending migrations in one transaction, under a lock, so that replicas may start together. The lock belongs
 * to the transaction rather than the session, which is what a transaction pooler needs.
 */
export function migrate(dataSource: DataSource): Promise<void> {
  return dataSource.transaction(async (manager) => {
    await manager.query(`SET LOCAL idle_in_transaction_session_timeout = '30s'`);
    await manager.query(`SELECT pg_advisory_xact_lock(hashtext('rookery.migrations'))`);
    // Even with IF NOT EXISTS, creating a schema needs a privilege that a role with an existing one may lack.
    if (!(await manager.queryRunner?.hasSchema('rookery'))) await manager.query('CREATE SCHEMA rookery');
    await new MigrationExecutor(dataSource, manager.queryRunner).executePendingMigrations();
  });
}
