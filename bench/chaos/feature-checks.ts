import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Client } from './client.js';
import type { Cluster } from './cluster.js';
import type { Sighting } from './jobs.js';

/** What broke each rule of files, webhooks, budgets and consent. */
export async function checkFeatures(cluster: Cluster, client: Client, sightings: Sighting[]) {
  const effects = cluster.effects();
  const tasksWhere = (isBroken: (sighting: Sighting) => unknown) =>
    sightings.filter(isBroken).map(({ taskId }) => taskId!);

  const undelivered = await cluster.remaining('SELECT task_id AS id FROM rookery.push_configs WHERE cursor < head');
  const usage = await cluster.network.database.query<{ id: string; calls: number }>(
    'SELECT task_id AS id, count(*)::integer AS calls FROM rookery.model_usage GROUP BY task_id',
  );
  const callsOf = new Map(usage.map(({ id, calls }) => [id, calls]));
  return {
    'stored files lost or changed': await changedFiles(client, sightings),
    'webhooks with a gap, or out of order': [
      ...undelivered,
      ...tasksWhere((sighting) => sighting.hasWebhook && !wasPushedWhole(cluster, sighting)),
    ],
    'model calls not counted': tasksWhere(
      ({ taskId, expected }) => (callsOf.get(taskId!) ?? 0) < (expected.modelCalls ?? 0),
    ),
    'budgets that are off': [
      ...(await cluster.remaining(`SELECT 'a reservation of ' || task_id AS id FROM rookery.budget_reservations`)),
      ...(await cluster.ids(`
        SELECT format('%s spent, and %s used', spent, used) AS id
        FROM (SELECT sum(spent) AS spent FROM rookery.budget_periods) budget,
          (SELECT sum(input_tokens + output_tokens) AS used FROM rookery.model_usage) usage
        WHERE spent IS DISTINCT FROM used`)),
    ],
    'effects without consent': tasksWhere(
      ({ contextId, expected }) => expected.state === 'rejected' && effects.has(`${contextId}/closing`),
    ),
  };
}

async function changedFiles(client: Client, sightings: Sighting[]): Promise<string[]> {
  const limit = pLimit(16);
  const check = async ({ path, sha256 }: NonNullable<Sighting['file']>): Promise<string[]> => {
    const content = await client.download(path).catch((error: Error) => error.message);
    return hash('sha256', content) === sha256 ? [] : [`${path}: ${content.slice(0, 200)}`];
  };
  return (await Promise.all(sightings.flatMap(({ file }) => (file ? [limit(check, file)] : [])))).flat();
}

function wasPushedWhole({ outside }: Cluster, { contextId, expected }: Sighting): boolean {
  const events = [...(outside.pushed.get(`/${contextId}`)?.values() ?? [])];
  const parts = events.flatMap((event) => ('artifactUpdate' in event ? event.artifactUpdate.artifact.parts : []));
  const last = events.at(-1);
  const hasEnd =
    last !== undefined && 'statusUpdate' in last && last.statusUpdate.status.state === 'TASK_STATE_COMPLETED';
  return hasEnd && isDeepStrictEqual(parts, expected.parts);
}
