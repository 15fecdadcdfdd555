import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAtRest, stateOf, type Task } from 'rookery';
import type { Run } from 'rookery/testing';
import { type Client, Refusal } from './client.js';
import { RETAIN_MS } from './cluster.js';
import type { Job } from './jobs.js';
import { VERSIONS } from './shop-app.js';

export const ORDER_WORKFLOW = {
  description: 'A payment beside a question',
  steps: [
    { id: 'fill', skill: 'fill_order', input: '${input.order}' },
    { id: 'rate', skill: 'ask_rating', when: 'input.asks', input: 'Rate it' },
  ],
};

/** Runs the workflow, answers its question, perhaps after the shop's retention time, and retries it when it fails. */
export const order: Job = async (client, sighting) => {
  const { random, cluster } = client;
  const { contextId } = sighting;
  const isLate = random.between(1, 8) === 1;
  // A slow shipment ends after its run has begun to wait for the answer.
  const ms = isLate ? random.between(0, 2000) : random.between(0, 400);
  const input = {
    order: { order: contextId, ms, outOfStock: random.between(0, 1) === 0 },
    asks: isLate || random.between(1, 4) === 1,
  };
  const children = ORDER_WORKFLOW.steps.length;
  const expected = { state: 'completed' as 'completed' | 'failed', children, effects: ['payment', 'shipment'] };
  Object.assign(sighting, { agent: 'orchestrator', expected });

  const post = async (path: string, body: object): Promise<Run> => {
    const headers = { 'idempotency-key': randomUUID() };
    const run = await atRest(client, await client.rest<Run>(path, body, { headers }));
    Object.assign(sighting, { taskId: run.taskId, seen: run.state });
    return run;
  };
  let run = await post('/workflows/order/runs', { input, contextId });
  let last: { failed: Run; metBadRelease: boolean } | undefined;
  let mayBeOutOfStock = input.order.outOfStock;
  while (run.state !== 'completed') {
    if (run.state === 'input-required') {
      if (isLate) await sleep(ms + RETAIN_MS * 2);
      run = await post('/ask', { taskId: run.taskId, text: 'Good' });
      continue;
    }
    const code = run.error?.code ?? run.state;
    if (code === 'out_of_stock' && mayBeOutOfStock) {
      mayBeOutOfStock = false;
    } else if (
      code !== 'code_changed' ||
      (last?.metBadRelease === false && last.failed.error?.code === code && !cluster.hasBadRelease)
    ) {
      // An order that the withdrawn release began can go on under no other.
      const isStranded =
        code === 'code_changed' && cluster.effects().get(`${contextId}/payment`)?.[0]?.version === VERSIONS.renamed;
      // A fault may delay a retry until the shop has deleted what it did, and then the retry must be refused.
      const isTooLate =
        code === 'refused' && last && (await committedBy(client, run)) - Date.parse(last.failed.updatedAt) >= RETAIN_MS;
      if (!isStranded && !isTooLate) throw new Error(`The run ended with ${code}: ${run.error?.message}`);
      Object.assign(expected, { state: 'failed', effects: ['payment'] });
      return;
    }
    last = { failed: run, metBadRelease: cluster.hasBadRelease };
    expected.children += 1 + children;
    run = await post(`/runs/${run.taskId}/retry`, {});
  }
};

/** Starts a skill that only the newer releases have, and answers its question at any replica, old or new. */
export const refund: Job = async (client, sighting) => {
  const { contextId } = sighting;
  const url = client.cluster.upgradedShopUrl;
  if (!url) return order(client, sighting);
  Object.assign(sighting, { agent: 'shop', expected: { effects: ['refund'] } });
  const message = (text: string) => ({ messageId: randomUUID(), role: 'ROLE_USER', contextId, parts: [{ text }] });

  const request = { message: { ...message(contextId), metadata: { skill: 'refund' } } };
  const { task } = await client.call<{ task: Task }>('shop', 'SendMessage', request, url);
  await client.retrying(async () => {
    const { status } = await client.call<Task>('shop', 'GetTask', { id: task.id });
    if (!isAtRest(stateOf(status.state))) throw new Error(`Still ${status.state}`);
  });
  // Retention may delete the task before a lost reply is asked for again, so the checker looks only for its effect.
  await client
    .call('shop', 'SendMessage', { message: { ...message('Broken'), taskId: task.id } })
    .catch((error: unknown) => {
      if (!(error instanceof Refusal && client.cluster.effects().has(`${contextId}/refund`))) throw error;
    });
};

/** A retry keeps its children only once it is committed, which a fault can put well after its `createdAt`. */
async function committedBy(client: Client, retry: Run): Promise<number> {
  const begun = `SELECT at FROM rookery.audit_logs WHERE task_id = $1 AND action = 'run.retried'`;
  const [row] = await client.retrying(() => client.cluster.network.database.query<{ at: Date }>(begun, [retry.taskId]));
  return row!.at.getTime();
}

async function atRest(client: Client, run: Run): Promise<Run> {
  return client.retrying(async () => {
    if (!isAtRest(run.state)) run = await client.rest<Run>(`/runs/${run.taskId}`);
    if (!isAtRest(run.state)) throw new Error(`Still ${run.state}`);
    return run;
  });
}
