import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { isTerminal, stateOf, type Task } from 'rookery';
import { type Client, Refusal } from './client.js';
import type { Cluster } from './cluster.js';
import type { Sighting } from './jobs.js';
import { TURNS_AT_ONCE } from './ledger-app.js';

const RULES = [
  'acknowledged tasks lost',
  'tasks stuck',
  'requests refused or abandoned',
  'wrong outcomes',
  'terminal states changed',
  'streams with a gap or a repeat',
  'recorded steps run again',
  'effects under two keys',
  'effects missing',
  'limits by key exceeded',
  'tasks or children created twice',
  'ready while read-only',
  'tasks kept past retention',
  'faults in the audit chain',
] as const;

/** For each rule, what broke it. */
export type Violations = Record<(typeof RULES)[number], string[]>;

/** Compares what the clients saw with what the healed network says, with its tables and with the ledger. */
export async function check(cluster: Cluster, client: Client, sightings: Sighting[]): Promise<Violations> {
  const found = Object.fromEntries(RULES.map((rule) => [rule, [] as string[]])) as Violations;

  const unfinished = `SELECT id FROM rookery.tasks WHERE lease_until IS NOT NULL OR state NOT IN ('completed', 'failed', 'canceled', 'rejected')`;
  found['tasks stuck'] = await cluster.remaining(unfinished);

  found['terminal states changed'] = await cluster.ids(`
    SELECT e.task_id AS id FROM rookery.task_events e JOIN rookery.tasks t ON t.id = e.task_id AND t.seq > e.seq
    WHERE e.type = 'status' AND e.body::json ->> 'state' IN ('completed', 'failed', 'canceled', 'rejected')
      AND (t.undo IS NULL OR EXISTS (
        SELECT FROM rookery.task_events WHERE task_id = t.id AND seq > e.seq AND type IN ('status', 'turn')))`);
  found['recorded steps run again'] = stepsRunAgain(readFileSync(cluster.ledgerFile, 'utf8'));
  found['limits by key exceeded'] = crowdedTurns(readFileSync(cluster.turnsFile, 'utf8'), cluster.leaseMs);

  found['ready while read-only'] = cluster.readyWhileReadOnly;

  // An effect may be sent again, but a bank takes it for the same one only if its idempotency key is the same.
  const effects = cluster.effects();
  for (const [businessKey, times] of effects) {
    if (times.some(({ idempotencyKey }) => idempotencyKey !== times[0]!.idempotencyKey))
      found['effects under two keys'].push(`${businessKey}, by ${times.map(({ version }) => version).join(' and ')}`);
  }

  const counts = await cluster.network.database.query<{ id: string; count: number }>(
    'SELECT context_id AS id, count(*)::integer FROM rookery.tasks GROUP BY context_id',
  );
  const tasksIn = new Map(counts.map(({ id, count }) => [id, count]));
  const checks: (() => Promise<void>)[] = [];
  for (const sighting of sightings) {
    if ((tasksIn.get(sighting.contextId) ?? 0) > 1 + (sighting.expected.children ?? 0)) {
      found['tasks or children created twice'].push(`context ${sighting.contextId}`);
    }
    const businessKeys = sighting.expected.effects?.map((effect) => `${sighting.contextId}/${effect}`) ?? [];
    found['effects missing'].push(...businessKeys.filter((key) => !effects.has(key)));
    if (sighting.problem) found['requests refused or abandoned'].push(`${sighting.taskId}: ${sighting.problem}`);
    if (sighting.taskId) checks.push(() => checkTask(client, sighting, found));
  }
  const limit = pLimit(16);
  await Promise.all(checks.map((next) => limit(next)));

  const { findings } = await client.rest<{ findings: { message: string }[] }>('/audit/verify', {});
  found['faults in the audit chain'] = findings.map(({ message }) => message);
  return found;
}

/** Deletes the runs, so it comes last. Gives the tasks that outlive them. */
export async function keptPastRetention(cluster: Cluster): Promise<string[]> {
  await cluster.retireRuns();
  return cluster.remaining(`SELECT id FROM rookery.tasks WHERE agent IN ('orchestrator', 'shop')`);
}

async function checkTask(
  client: Client,
  { agent, taskId, seen, streamed, expected }: Sighting,
  found: Violations,
): Promise<void> {
  const task = await client.call<Task>(agent, 'GetTask', { id: taskId }).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    found['acknowledged tasks lost'].push(`${taskId}: ${error.message}`);
  });
  if (!task) return;
  const state = stateOf(task.status.state);
  const parts = task.artifacts?.flatMap((artifact) => artifact.parts) ?? [];
  if (seen && isTerminal(seen) && seen !== state)
    found['terminal states changed'].push(`${taskId}: ${seen}, then ${state}`);
  if (state !== (expected.state ?? state) || !isDeepStrictEqual(parts, expected.parts ?? parts)) {
    found['wrong outcomes'].push(`${taskId}: ${state}, ${JSON.stringify(task.status.message?.parts ?? parts)}`);
  }
  if (streamed && !isDeepStrictEqual(streamed, expected.parts)) {
    found['streams with a gap or a repeat'].push(`${taskId}: ${streamed.map(({ text }) => text).join('')}`);
  }
}

/** A step may run again if its replica died before recording it, but never once some run has seen it recorded. */
function stepsRunAgain(ledger: string): string[] {
  const notes = ledger.split('\n').map((line) => line.split(' ') as [step: string, what: string, at: string]);
  const recordedAt = new Map<string, number>();
  for (const [step, what, at] of notes)
    if (what === 'recorded') recordedAt.set(step, Math.min(Number(at), recordedAt.get(step) ?? Infinity));
  return notes
    .filter(([step, what, at]) => what === 'ran' && Number(at) > (recordedAt.get(step) ?? Infinity))
    .map(([step]) => step);
}

/** A turn that lasted longer than a lease was frozen, and its task had been taken over. */
function crowdedTurns(notes: string, leaseMs: number): string[] {
  const changes = notes
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([, from, until]) => Number(until) - Number(from) < leaseMs)
    .flatMap(([account, from, until]) => [
      { account, at: Number(from), by: 1 },
      { account, at: Number(until), by: -1 },
    ])
    .sort((a, b) => a.at - b.at || a.by - b.by);
  const atOnce = new Map<string | undefined, number>();
  const crowded: string[] = [];
  for (const { account, at, by } of changes) {
    atOnce.set(account, (atOnce.get(account) ?? 0) + by);
    if (by > 0 && atOnce.get(account)! > TURNS_AT_ONCE) crowded.push(`${account} at ${new Date(at).toISOString()}`);
  }
  return crowded;
}
