import type { MigrationInterface, QueryRunner } from 'typeorm';

interface Inheritance {
  from: string;
  steps: [string, unknown][];
  calls: unknown[];
}

/** Rewrites the step in which a retried run kept what it took over, as the `inherited` entry of any retried task. */
export class InheritEntries1798934400001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const rows = (await runner.query(`
      SELECT e.task_id, e.seq FROM rookery.tasks t JOIN rookery.task_events e ON e.task_id = t.id
      WHERE t.agent = 'orchestrator' AND e.type = 'step' AND starts_with(e.body, '{"type":"step","key":"inherited:"')
    `)) as { task_id: string; seq: number }[];

    for (const { task_id, seq } of rows) {
      const row = 'task_id = $1 AND seq = $2';
      const [{ body }] = (await runner.query(`SELECT body FROM rookery.task_events WHERE ${row}`, [task_id, seq])) as [
        { body: string },
      ];
      const { from, steps, calls } = (JSON.parse(body) as { value: Inheritance }).value;
      const answers = steps.filter(([key]) => key.startsWith('answer:'));
      const entries = [
        ...answers.map(([key, parts]) => ({
          type: 'answer',
          key: key.replace('answer:', 'question:'),
          at: new Date(0).toISOString(),
          message: { messageId: key, role: 'ROLE_USER', parts },
        })),
        ...steps.map(([key, value]) => ({ type: 'step', key, value })),
        ...calls.map((call) => ({ type: 'call', call })),
      ];
      await runner.query(`UPDATE rookery.task_events SET type = 'inherited', body = $3 WHERE ${row}`, [
        task_id,
        seq,
        JSON.stringify({ type: 'inherited', from, keyScope: task_id, entries }),
      ]);
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Older code cannot read the logs written since. Restore a backup instead'));
  }
}
