import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * A parked task has a `wake_at` in place of a lease, so far-off waits are in no index that a claim reads.
 *
 * Only the holder of a task's fence may write its log. So a callback or an approval is resolved in `waits`, where the
 * first to write wins, and the task copies that into its log. A row in `wakeups` has the task look: it is consumed only
 * once the task is parked, so news that arrives while the task is still on its way there is not lost.
 */
export class CreateWaits1798934400010 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE rookery.tasks ADD wake_at timestamptz, ADD awaited_by uuid, ADD undo text;
      CREATE INDEX tasks_to_wake ON rookery.tasks (agent, wake_at) WHERE wake_at IS NOT NULL;
      CREATE INDEX tasks_not_undone ON rookery.tasks (agent) WHERE undo = 'failed';

      CREATE TABLE rookery.wakeups (task_id uuid NOT NULL, agent text COLLATE "C" NOT NULL);

      CREATE TABLE rookery.waits (
        id          uuid PRIMARY KEY,
        task_id     uuid NOT NULL REFERENCES rookery.tasks ON DELETE CASCADE,
        key         text NOT NULL,
        kind        text NOT NULL,
        tenant      text NOT NULL,
        scope       text,
        body        text NOT NULL,
        created_at  timestamptz(3) NOT NULL DEFAULT now(),
        due_at      timestamptz NOT NULL,
        resolved_at timestamptz,
        resolution  text,
        announce_at timestamptz DEFAULT now()
      );
      CREATE INDEX waits_by_task ON rookery.waits (task_id);
      CREATE INDEX open_approvals ON rookery.waits (tenant, created_at) WHERE kind = 'approval' AND resolved_at IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE rookery.waits, rookery.wakeups; ALTER TABLE rookery.tasks DROP wake_at, DROP awaited_by, DROP undo',
    );
  }
}
