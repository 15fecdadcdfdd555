import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, startNetwork, startScriptedModel } from 'rookery/testing';
import { expect, it, onTestFinished } from 'vitest';
import { listen } from '../support/listen.js';
import payer from './payer-app.js';

const ENTRY = join(import.meta.dirname, 'payer-app.js');
const PATIENCE = { timeoutMs: 120_000, everyMs: 100 };

async function start(LEASE) {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const network = await startNetwork({
    apps: [payer],
    env: { ...model.env, LEASE, MAX_CONCURRENT_RUNS: '200', LOG_LEVEL: 'silent' },
  });
  onTestFinished(() => network.close());
  return { model, network };
}

/** Stands before PostgreSQL, and calls `onCommit` in place of passing on the reply to a commit, if `cuts` says so. */
async function cuttingProxy(databaseUrl, cuts, onCommit) {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const server = createServer((app) => {
    const database = connect(port, '127.0.0.1');
    let isCut = false;
    app.on('error', () => {}).on('close', () => database.destroy());
    database.on('error', () => {}).on('close', () => app.destroy());
    app.on('data', (data) => {
      isCut ||= data.includes('rookery.commit_writes') && cuts();
      database.write(data);
    });
    database.on('data', (data) => (isCut ? data.includes('Z\0\0\0\x05') && onCommit() : app.write(data)));
  });
  url.port = (await listen(server)).port;
  onTestFinished(() => server.close());
  return url.href;
}

it('an AI SDK loop survives kill -9 at each of its commits', async () => {
  const { model, network } = await start('2s');
  const folder = mkdtempSync(join(tmpdir(), 'rookery-payer-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const asked = [];
  async function* slowly(...pieces) {
    for (const piece of pieces) yield await sleep(30, piece);
  }
  // No two answers are alike, so a splice or a second payment would show.
  model.chat = ({ toolResults }) => {
    const n = asked.push(toolResults.length + 1);
    return toolResults.length > 0
      ? { chunks: slowly(`<${n}`, ` ${toolResults[0]} `, `${n}>`) }
      : { calls: [{ name: 'pay', arguments: { amount: 40 } }] };
  };
  let [left, replica, killed] = [0];
  const DATABASE_URL = await cuttingProxy(
    network.databaseUrl,
    () => --left === 0,
    () => (killed ??= replica.stop('SIGKILL')),
  );
  replica = await network.spawnReplica(payer, { DATABASE_URL }, ENTRY);

  let commit = 1;
  for (; ; commit++) {
    [left, killed, asked.length] = [commit, undefined, 0];
    const ledger = join(folder, String(commit));
    const send = (url) =>
      network.send('payer', { url: model.url, ledger }, { url, skill: 'pay', messageId: `pay-${commit}` });
    const isWhole = await send(replica.url).then(
      () => !killed,
      () => false,
    );
    await Promise.resolve(killed);
    const [{ keys }] = await network.database.query(
      `SELECT coalesce(array_agg(body::json->>'key'), '{}') AS keys FROM rookery.task_events
       WHERE type = 'step' AND task_id = (SELECT id FROM rookery.tasks ORDER BY created_at DESC LIMIT 1)`,
    );
    const before = asked.length;
    const [{ state, text }] = await Promise.all([send(), isWhole || replica.start()]);

    expect(state).toBe('completed');
    expect(text).toMatch(/^<(\d+) paid 40 \1>$/);
    expect(asked.slice(before).filter((turn) => keys.includes(`loop/1/${turn}`))).toEqual([]);
    const payments = readFileSync(ledger, 'utf8').trim().split('\n');
    expect(new Set(payments).size).toBe(1);
    // Only a payment whose step was not recorded is sent again, under its key.
    expect(payments.length).toBeLessThanOrEqual(keys.includes('loop/1/1/1') ? 1 : 2);
    if (isWhole) break;
  }
  console.log(`Killed at each of ${commit - 1} commits`);
  expect(commit).toBeGreaterThan(5);
}, 300_000);

it('200 parallel calls on two replicas, with crashes, stay within a budget and use it', async () => {
  // A live replica that lost its leases would cut calls off too.
  const { model, network } = await start('6s');
  const [BUDGET, ANSWERED] = [2500, 4];
  await network.database.query(
    `INSERT INTO rookery.budgets (tenant, name, unit, amount, per) VALUES ('default', 'all', 'tokens', $1, 'month')`,
    [BUDGET],
  );
  const names = ['replica-1', 'replica-2'];
  const replicas = await Promise.all(names.map((MODEL_NAME) => network.spawnReplica(payer, { MODEL_NAME }, ENTRY)));
  const served = [0, 0];
  const crashes = [];
  let [billed, cutOff] = [0, 0];
  // A replica dies once it has recorded all that it was told, so the calls that it cuts off are known exactly.
  const crash = async (index) => {
    const recorded = () => network.database.query('SELECT FROM rookery.model_usage WHERE model = $1', [names[index]]);
    await eventually(async () => (await recorded()).length >= ANSWERED, PATIENCE);
    await replicas[index].stop('SIGKILL');
  };
  model.chat = async ({ body }) => {
    const index = names.indexOf(body.model);
    billed += 15;
    if (index >= 0 && ++served[index] > ANSWERED) {
      cutOff += 15;
      await (crashes[index] ??= crash(index));
    }
    return sleep(10, 'Done');
  };
  const send = (n, url) => network.send('payer', 'Go', { url, skill: 'spend', messageId: `spend-${n}` });
  const replies = await Promise.all(
    Array.from({ length: 200 }, (_, n) => send(n, replicas[n % 2].url).catch(() => send(n))),
  );
  await eventually(
    async () => (await network.database.query('SELECT FROM rookery.tasks WHERE lease_until IS NOT NULL')).length === 0,
    PATIENCE,
  );

  const [{ used }] = await network.database.query(
    'SELECT sum(input_tokens + output_tokens)::integer AS used FROM rookery.model_usage',
  );
  console.log({ budget: BUDGET, used, billed, cutOff });
  expect(crashes.filter(Boolean)).toHaveLength(2);
  expect(used).toBeLessThanOrEqual(BUDGET);
  expect(used).toBeGreaterThanOrEqual(BUDGET * 0.9);
  expect(used).toBeGreaterThanOrEqual(15 * replies.filter(({ state }) => state === 'completed').length);
  expect(used).toBe(billed - cutOff);
  expect(new Set(replies.map((reply) => reply.task.status.message?.metadata?.error?.code ?? reply.state))).toEqual(
    new Set(['completed', 'budget_exceeded']),
  );
}, 300_000);
