import type { Cluster } from './cluster.js';
import type { Sighting } from './jobs.js';

const SCHEDULED = `
  SELECT substring(body FROM '"schedule:tick:([^"]+)"')::timestamptz AS at FROM rookery.task_events
  WHERE seq = 1 AND body LIKE '%"schedule:tick:%'`;

/** What broke each rule of waiting. A wake-up that is lost shows as a task that is stuck. */
export async function checkWaits(cluster: Cluster, sightings: Sighting[]) {
  const effects = cluster.effects();
  const valueOf = ({ contextId }: Sighting, name: string) => effects.get(`${contextId}/${name}`)?.[0]?.idempotencyKey;
  const where = (isBroken: (sighting: Sighting) => unknown) =>
    sightings.filter(isBroken).map(({ contextId }) => `context ${contextId}`);
  const isMisdone = (sighting: Sighting, step: string, undo: string) =>
    valueOf(sighting, undo) !== (sighting.expected.state === 'completed' ? undefined : valueOf(sighting, step));

  return {
    'wake-ups early': where((sighting) => valueOf(sighting, 'early')),
    // Each approver whose decision was acknowledged must have decided what the skill saw.
    'approvals with two decisions': where(
      (sighting) => sighting.decisions && (sighting.decisions.join() || 'expired') !== valueOf(sighting, 'decision'),
    ),
    'undos missing, needless or recorded twice': [
      ...where(
        (sighting) =>
          valueOf(sighting, 'hold') &&
          (isMisdone(sighting, 'hold', 'release') || isMisdone(sighting, 'payment', 'reversal')),
      ),
      ...(await cluster.ids(`
        SELECT task_id AS id FROM rookery.task_events WHERE type = 'step' AND body LIKE '%"key":"undo:%'
        GROUP BY task_id, body HAVING count(*) > 1`)),
    ],
    'scheduled times started twice or not at all': await cluster.ids(`
      WITH runs AS (${SCHEDULED})
      SELECT due::text AS id FROM generate_series((SELECT min(at) FROM runs), (SELECT max(at) FROM runs), '1s') due
      LEFT JOIN runs ON at = due GROUP BY due HAVING count(at) <> 1
      UNION ALL SELECT 'every one' WHERE NOT EXISTS (SELECT FROM runs)`),
  };
}

export async function countWaits({ network }: Cluster): Promise<object> {
  const [counts] = await network.database.query<object>(`
    SELECT (SELECT count(*)::integer FROM rookery.task_events WHERE type = 'woke') AS "wakings of parked tasks",
      (SELECT count(*)::integer FROM rookery.waits WHERE kind = 'approval') AS approvals,
      (SELECT count(*)::integer FROM rookery.tasks WHERE undo = 'done') AS "tasks undone",
      (SELECT count(*)::integer FROM (${SCHEDULED}) runs) AS "scheduled runs"`);
  return counts!;
}
