import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Adds what a task needs of the replica that claims it, and the tree that it is retained with.
 *
 * Replicas from before this migration would misread the log entries that came with it. Every statement with which
 * they claim, load or write a task names the column `run`, so renaming it shuts them out.
 */
export class LinkTasks1798934400000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE rookery.tasks RENAME run TO fence;
      DROP FUNCTION rookery.commit_writes;
      ALTER TABLE rookery.tasks ADD root_id uuid, ADD version_range text, ADD log_format smallint NOT NULL DEFAULT 1;
      -- Only the retries that users start enter this index.
      CREATE INDEX tasks_by_root ON rookery.tasks (root_id) WHERE root_id IS NOT NULL AND actor = '';

      UPDATE rookery.tasks child SET root_id = parent.id
      FROM rookery.tasks parent
      JOIN rookery.task_events e ON e.task_id = parent.id AND e.type = 'call',
      regexp_matches(e.body, '"taskId":"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"', 'g') found
      WHERE parent.state <> 'completed' AND child.id = found[1]::uuid AND child.actor = parent.agent;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Older code cannot read the logs written since. Restore a backup instead'));
  }
}
