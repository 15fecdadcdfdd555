import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * A row says that a replica has held its presence on this server. Every session is lost when the server restarts,
 * recovers from a crash or is replaced by a standby. The start time shows the first, and the others empty an unlogged table.
 */
export class CreatePresences1798935000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE UNLOGGED TABLE rookery.presences (
        replica           text PRIMARY KEY,
        agents            text[] NOT NULL,
        lease_ms          float NOT NULL,
        server_started_at timestamptz NOT NULL,
        taken_at          timestamptz NOT NULL
      )
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rookery.presences');
  }
}
