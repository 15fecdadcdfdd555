import { fileURLToPath } from 'node:url';
import { type AppProcess, eventually } from '#testing';
import type { Lab } from './lab.js';
import sleeper from './sleeper.js';

export const FAR_OFF = '2100-01-01T00:00:00.000Z';

/** Copies a task that sleeps until `FAR_OFF`, with its log, and gives each copy its own time. */
const COPY = `
  WITH copy AS MATERIALIZED (
    SELECT uuidv7() AS id, date_trunc('milliseconds', $3::timestamptz + n * $4::float * interval '1ms') AS at
    FROM generate_series(1, $2) n
  ),
  events AS (
    INSERT INTO rookery.task_events
    SELECT copy.id, seq, type, CASE WHEN message_key IS NOT NULL THEN gen_random_uuid() END,
      replace(body, '${FAR_OFF}', to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
    FROM copy, rookery.task_events WHERE task_id = $1
  )
  INSERT INTO rookery.tasks
  SELECT copied.* FROM copy, rookery.tasks t,
    jsonb_populate_record(t, jsonb_build_object('id', copy.id, 'context_id', copy.id, 'root_id', copy.id, 'wake_at', at)) copied
  WHERE t.id = $1`;

/** A `sleeper` app, and a quick way to give it many sleeping tasks. */
export class ParkedTasks {
  private constructor(
    private readonly lab: Lab,
    readonly app: AppProcess,
    private readonly original: string,
  ) {}

  static async start(lab: Lab): Promise<ParkedTasks> {
    const { network } = lab;
    const app = await network.spawnReplica(sleeper, {}, fileURLToPath(new URL('sleeper.js', import.meta.url)));
    const { taskId } = await network.send('sleeper', FAR_OFF, {
      url: app.url,
      skill: 'sleep_until',
      returnImmediately: true,
    });
    await eventually(
      async () => (await network.database.query('SELECT FROM rookery.tasks WHERE wake_at IS NOT NULL')).length > 0,
    );
    return new ParkedTasks(lab, app, taskId!);
  }

  async add(count: number, from: Date, apartMs = 0): Promise<void> {
    await this.lab.network.database.dataSource.query(COPY, [this.original, count, from, apartMs]);
  }
}
