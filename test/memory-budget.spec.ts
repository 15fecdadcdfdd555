import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { SendMessageRequest } from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Run } from '#api';
import { memoryBudgetOf } from '#capacity';
import { TaskMemory } from '#runtime';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import probe from '../apps/agents/probe/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';
import { GrpcConnection } from '../bench/load/grpc-connection.js';
import { startForeignAgent } from './support/foreign-agent.js';

const MiB = 1024 * 1024;
/** About 22 MiB. */
const budget = memoryBudgetOf({ MEMORY_LIMIT: 64 * MiB });
const charged = () => budget.used + budget.overdrawn;

let network: TestNetwork;
let url: string;
let a: { token: string };
let b: { token: string };

beforeAll(async () => {
  network = await startNetwork({
    apps: [orchestrator, probe],
    env: { MEMORY_LIMIT: '64MiB', STREAM_STALL_TIMEOUT: '2s' },
  });
  url = network.app('probe').url;
  const caller = async (tenant: string) => ({ token: await network.token({ sub: 'ada', tenant, scope: 'a2a admin' }) });
  [a, b] = [await caller('a'), await caller('b')];
});
afterAll(() => network.close());
const expectNothingCharged = () => expect(charged()).toBe(0);
afterEach(() => eventually(expectNothingCharged));

const SEND = '/agents/probe/message:send';
const headers = { 'a2a-version': '1.0' };
const messageOf = (text: string) => ({ message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }] } });

/** Takes all that tenant A may have, in place of its other work. */
function fillForA() {
  const held = budget.open({ tenant: 'a', subject: 'ada' });
  for (let amount = 16 * MiB; amount >= 1; amount /= 2) while (held.tryGrow(amount));
  onTestFinished(() => held.release());
  return held;
}

async function open(path: string, more: object = {}, method = 'GET', base = url): Promise<IncomingMessage> {
  const sent = request(base + path, { method, headers: { ...headers, authorization: `Bearer ${a.token}`, ...more } });
  sent.on('error', () => {}).flushHeaders();
  return ((await once(sent, 'response')) as [IncomingMessage])[0];
}

async function stored(chunks: number): Promise<string> {
  const script = { chunks, chunkBytes: MiB };
  const { taskId } = await network.send('probe', { script }, { ...a, returnImmediately: true });
  const done = `SELECT FROM rookery.tasks WHERE id = $1 AND state = 'completed'`;
  await eventually(async () => (await network.database.query(done, [taskId])).length > 0 && charged() === 0);
  return taskId!;
}

describe('a request that the budget has no room for', () => {
  it.each([SEND, '/agents/probe', '/api/v1/ask', '/mcp'])(
    'gets a 503 from %s before it sends its body',
    async (path) => {
      const declared = { 'content-type': 'application/json', 'content-length': 10 * MiB };
      const response = await open(path, declared, 'POST', path.startsWith('/agents') ? url : network.url);
      expect([response.statusCode, response.headers['retry-after']]).toEqual([503, '1']);
      response.destroy();
    },
  );

  it('gets it too when it declares no length', async () => {
    const sent = request(url + SEND, { method: 'POST', headers: { ...headers, authorization: `Bearer ${a.token}` } });
    sent.on('error', () => {}).write(Buffer.alloc(5 * MiB));
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    expect(response.statusCode).toBe(503);
    sent.destroy();
  });

  it('is judged by what it weighs once parsed', async () => {
    const response = await network.fetch('/api/v1/ask', {
      ...a,
      body: { data: Array.from({ length: 200_000 }, () => ({})) },
    });
    expect([response.status, await response.text()]).toEqual([503, expect.stringContaining('MEMORY_LIMIT')]);
  });

  it('is refused over gRPC before its token is read, and a smaller one is served', async () => {
    const connection = new GrpcConnection(`http://127.0.0.1:${Number(new URL(url).port) + 1}`);
    onTestFinished(() => connection.close());
    const { path, requestSerialize } = A2AService.sendMessage;
    const send = (bytes: number, token: string) =>
      connection.call(
        path,
        { authorization: `Bearer ${token}` },
        requestSerialize(SendMessageRequest.fromJSON(messageOf('x'.repeat(bytes)))),
      );
    await expect(send(15 * MiB, 'none')).rejects.toThrow('"grpc-status":"14"');
    expect((await send(MiB, a.token)).length).toBeGreaterThan(MiB);
  });

  it("is only the tenant's that fills it", async () => {
    const held = fillForA();
    const statusOf = async (caller: object) =>
      (await network.fetch(SEND, { ...caller, url, headers, body: messageOf('Hello') })).status;
    expect([await statusOf(a), await statusOf(b)]).toEqual([503, 200]);
    held.release();
    expect(await statusOf(a)).toBe(200);
  });
});

describe('a large task', () => {
  it('is read whole when it takes most of the budget', async () => {
    const { text } = await network.getTask('probe', await stored(16), a);
    expect(text).toBe(Array.from({ length: 16 }, (_, n) => `${n + 1},`.padEnd(MiB, '.')).join(''));
  });

  it('finishes although it outgrows the budget, and is then listed, while a read of it is refused with the reason', async () => {
    const id = await stored(24);
    expect(await network.call('probe', 'ListTasks', { pageSize: 1 }, a)).toMatchObject({ tasks: [{ id }] });
    await expect(network.getTask('probe', id, a)).rejects.toThrow(/503.*MEMORY_LIMIT/);
  });

  it('keeps others out while a client does not read it, until that client is cut off', async () => {
    const task = `/agents/probe/tasks/${await stored(16)}`;
    const unread = (await open(task)).on('error', () => {});
    expect([unread.statusCode, (await open(task)).resume().statusCode]).toEqual([200, 503]);
    await eventually(() => charged() === 0);
    unread.destroy();
  });

  it("waits in the queue for memory, uses up no attempt, and lets another tenant's go ahead", async () => {
    const waiting = { script: { ask: 'Ready?' } };
    const [ofA, ofB] = [await network.send('probe', waiting, a), await network.send('probe', waiting, b)];
    const held = fillForA();
    const requeue = `UPDATE rookery.tasks SET lease_until = now(), worker = NULL WHERE id = $1`;
    const queued = async ({ taskId }: typeof ofA) =>
      (await network.database.query('SELECT FROM rookery.tasks WHERE id = $1 AND lease_until IS NOT NULL', [taskId]))
        .length > 0;
    for (const { taskId } of [ofA, ofB]) await network.database.query(requeue, [taskId]);
    const memory = network.app('probe').nest.get(TaskMemory);
    await eventually(async () => memory.awaitingMemory === 1 && !(await queued(ofB)));
    expect(await queued(ofA)).toBe(true);
    held.release();
    await eventually(async () => !(await queued(ofA)));
    expect((await network.send('probe', 'Yes', { ...a, taskId: ofA.taskId })).state).toBe('completed');
  });
});

describe('the orchestrator', () => {
  const save = (name: string, body: object) => network.json(`/api/v1/workflows/${name}`, { ...a, method: 'PUT', body });

  it('fails a run whose results outgrow the budget, and names the limit', async () => {
    await save('copy', { steps: [{ id: 'none', skill: 'probe', when: '${false}' }], output: '${input.text}' });
    await save('copies', {
      steps: [{ id: 'each', skill: 'copy', forEach: '${input.rows}', input: { text: '${input.text}' } }],
    });
    const run = (rows: number) =>
      network.json<Run>('/api/v1/workflows/copies/runs', {
        ...a,
        body: { input: { rows: Array(rows).fill(0), text: 'x'.repeat(100_000) } },
      });
    expect(await run(3)).toMatchObject({ state: 'completed' });
    expect(await run(200)).toMatchObject({ state: 'failed', error: { code: 'too_much_data' } });
  });

  it("stops reading a peer's reply of countless objects, and takes a text of the same length", async () => {
    const foreign = await startForeignAgent(
      'foreign',
      ({ params, result }) => {
        const part =
          params.message?.parts[0]?.text === 'objects'
            ? { data: Array.from({ length: MiB / 3 }, () => ({})) }
            : { text: 'x'.repeat(MiB) };
        result({ message: { messageId: 'm', role: 'ROLE_AGENT', parts: [part] } });
      },
      { streaming: false },
    );
    onTestFinished(foreign.close);
    await network.json('/api/v1/agents', { body: { url: foreign.url } });
    const ask = (text: string) => network.json<Run>('/api/v1/ask', { body: { text, skill: 'work' } });
    expect((await ask('text')).answer).toHaveLength(MiB);
    const run = await ask('objects');
    expect([run.state, JSON.stringify(run)]).toEqual(['failed', expect.stringContaining('MEMORY_LIMIT')]);
  });
});
