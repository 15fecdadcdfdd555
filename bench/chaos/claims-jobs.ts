import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isTerminal, stateOf, type Task } from 'rookery';
import { Client, Refusal } from './client.js';
import type { Job } from './jobs.js';

export const SCHEDULE = { cron: '* * * * * *', skill: 'claims/tick', input: 'Tick', overlap: 'allow', missed: 'all' };

/** Takes a claim through its waits, directly or below a run, and may cancel it at one of them. */
export const claim: Job = async (client, sighting) => {
  const { random, cluster } = client;
  const { contextId } = sighting;
  const agent = random.pick(['claims', 'orchestrator'] as const);
  const cancelsAt = random.pick([undefined, undefined, undefined, 'callback', 'approval']);
  const input = {
    claim: contextId,
    sleepMs: random.between(0, 1000),
    // A time-out that races with the decisions.
    decideInMs: cancelsAt ? undefined : random.pick([undefined, random.between(50, 400)]),
    fails: random.between(1, 3) === 1,
  };
  const state = cancelsAt ? 'canceled' : input.fails ? 'failed' : 'completed';
  const effects = ['hold', 'payment', ...(state === 'completed' ? [] : ['reversal', 'release'])];
  Object.assign(sighting, { agent, expected: { state, effects, children: agent === 'claims' ? 0 : 1 } });

  const message = {
    messageId: randomUUID(),
    role: 'ROLE_USER',
    contextId,
    parts: [{ data: input }],
    metadata: { skill: 'settle_claim' },
  };
  const { task } = await client.call<{ task: Task }>(agent, 'SendMessage', {
    message,
    configuration: { returnImmediately: true },
  });
  sighting.taskId = task.id;
  const ended = () =>
    client.retrying(async () => {
      sighting.seen = stateOf((await client.call<Task>(agent, 'GetTask', { id: task.id })).status.state);
      if (!isTerminal(sighting.seen)) throw new Error(`Still ${sighting.seen}`);
    });
  // A cancel that is sent again is refused.
  const cancel = () => unlessRefused(client.call(agent, 'CancelTask', { id: task.id })).then(ended);

  const path = await client.retrying(async () => readFileSync(join(cluster.folder, `callback-${contextId}`), 'utf8'));
  await sleep(random.between(0, 100));
  if (cancelsAt === 'callback') return cancel();
  await Promise.all([1, 2].map((payload) => client.post('claims', path, [payload])));

  const id = await client.retrying(async () => {
    const sql = `SELECT w.id FROM rookery.tasks t JOIN rookery.waits w ON w.task_id = t.id
      WHERE t.context_id = $1 AND w.kind = 'approval'`;
    return (await cluster.network.database.query<{ id: string }>(sql, [contextId]))[0]!.id;
  });
  if (cancelsAt === 'approval') return cancel();
  const decide = async (outcome: string): Promise<string[]> => {
    const token = await cluster.network.token({ sub: `who-${outcome}`, scope: 'claims:approve' });
    const decision = new Client(cluster, token, random).rest(`/approvals/${id}`, { approve: outcome === 'approved' });
    return (await unlessRefused(decision)) ? [outcome] : [];
  };
  sighting.decisions = (await Promise.all(['approved', 'denied'].map(decide))).flat();
  await ended();
};

function unlessRefused(request: Promise<unknown>): Promise<unknown> {
  return request.catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
}
