import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * `tasks_queued` lets a claim go straight to one user's tasks, however many others are ahead. A task that runs where it
 * arrived never enters it. The new columns are described in `task.entity.ts`.
 */
export class ShareQueue1798934400300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE rookery.tasks
        ADD group_size integer, ADD probation_ms integer, ADD resumed_at timestamptz, ADD crashes integer;
      CREATE INDEX tasks_queued ON rookery.tasks (agent, owner, lease_until)
        WHERE worker IS NULL AND lease_until IS NOT NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX rookery.tasks_queued;
      ALTER TABLE rookery.tasks DROP group_size, DROP probation_ms, DROP resumed_at, DROP crashes;
    `);
  }
}
