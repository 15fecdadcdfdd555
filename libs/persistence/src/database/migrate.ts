import { type DataSource, MigrationExecutor } from 'typeorm';
import { install, type SqlFunction } from '../commit/sql-function.js';

/**
 * Creates the data source's schema and runs its pending migrations, in one transaction and under a lock, so that
 * replicas may start together. The lock belongs to the transaction, which is what a transaction pooler needs.
 * Resolves with the number of migrations that it ran.
 */
export function migrate(dataSource: DataSource, functions: SqlFunction[] = []): Promise<number> {
  const { schema = 'public' } = dataSource.options as { schema?: string };
  return dataSource.transaction(async (manager) => {
    const runner = manager.queryRunner!;
    await runner.query(`SET LOCAL idle_in_transaction_session_timeout = '30s'`);
    await runner.query(`SELECT pg_advisory_xact_lock(hashtext($1))`, [`${schema}.migrations`]);
    // Even with IF NOT EXISTS, creating a schema needs a privilege that a role with an existing one may lack.
    if (!(await runner.hasSchema(schema))) await runner.createSchema(schema);
    const ran = await new MigrationExecutor(dataSource, runner).executePendingMigrations();
    for (const sqlFunction of functions) await install(sqlFunction, manager);
    return ran.length;
  });
}
