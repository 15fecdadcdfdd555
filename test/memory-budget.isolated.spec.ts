import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect } from 'node:http2';
import { Readable } from 'node:stream';
import { text as bodyText } from 'node:stream/consumers';
import { SendMessageRequest } from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Run } from '#api';
import { memoryBudgetOf } from '#capacity';
import { FileWriter } from '#files';
import { TaskMemory } from '#runtime';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import probe from '../apps/agents/probe/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';
import { GrpcConnection } from '../bench/load/grpc-connection.js';
import { cardOf, standIn } from '../bench/sharing/tenant.js';
import { listOf, type Order, startWordyAgent, startWordyGrpcAgent } from '../bench/sharing/wordy-agent.js';
import { startForeignAgent } from './support/foreign-agent.js';
import { times } from './support/streams.js';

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
    'is refused by %s before it sends its body: for now, or for good if it can never fit',
    async (path) => {
      const refusalOf = async (bytes: number) => {
        const declared = { 'content-type': 'application/json', 'content-length': bytes };
        const response = await open(path, declared, 'POST', path.startsWith('/agents') ? url : network.url);
        response.destroy();
        return [response.statusCode, response.headers['retry-after']];
      };
      const held = budget.tryReserve({ tenant: 'a', subject: 'ada' }, 16 * MiB)!;
      expect(await refusalOf(2 * MiB).finally(() => held.release())).toEqual([503, '1']);
      expect(await refusalOf(10 * MiB)).toEqual([413, undefined]);
    },
  );

  it('is refused a file upload too, while a skill that stores a file waits', async () => {
    const held = fillForA();
    held.shrinkTo(held.amount - MiB / 2);
    const upload = () =>
      fetch(`${network.url}/api/v1/files`, {
        method: 'POST',
        body: 'x',
        headers: { authorization: `Bearer ${a.token}` },
      });
    expect((await upload()).status).toBe(503);

    const overdraft = budget.open({ tenant: 'a', subject: 'bob' });
    overdraft.tryOverdraw(16 * MiB, 'file');
    const [owner, { signal }] = [{ tenant: 'a', issuer: 'any', subject: 'ada' }, new AbortController()];
    const { refusals } = budget;
    const source = Readable.from(['x']);
    const task = { id: randomUUID(), signal, fileIdOf: () => randomUUID() };
    const stored = network.app('probe').nest.get(FileWriter).write(source, { owner, baseUrl: url, task });
    await eventually(() => budget.refusals > refusals + 1);
    expect(source.readableDidRead).toBe(false);
    overdraft.release();
    expect((await stored).size).toBe(1);
    held.release();
    expect((await upload()).status).toBe(201);
  });

  it('is refused when it declares no length', async () => {
    const sent = request(url + SEND, { method: 'POST', headers: { ...headers, authorization: `Bearer ${a.token}` } });
    sent.on('error', () => {}).write(Buffer.alloc(5 * MiB));
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    expect(response.statusCode).toBe(413);
    sent.destroy();
  });

  it.each([{ objects: 200_000 }, { objects: 40_000, key: '34' }, { objects: 50_000, key: 'k#' }])(
    'is judged by what it weighs once parsed, over HTTP and gRPC: %o',
    async (order) => {
      const data = JSON.parse(listOf(order));
      const response = await network.fetch('/api/v1/ask', { ...a, body: { data } });
      expect([response.status, await response.text()]).toEqual([413, expect.stringContaining('MEMORY_LIMIT')]);

      const connection = new GrpcConnection(`http://127.0.0.1:${Number(new URL(url).port) + 1}`);
      onTestFinished(() => connection.close());
      const { path, requestSerialize } = A2AService.sendMessage;
      const request = SendMessageRequest.fromJSON({ message: { ...messageOf('').message, parts: [{ data }] } });
      await expect(
        connection.call(path, { authorization: `Bearer ${a.token}` }, requestSerialize(request)),
      ).rejects.toThrow('MEMORY_LIMIT');
    },
  );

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
    await expect(send(15 * MiB, 'none')).rejects.toThrow('"grpc-status":"8"');
    expect((await send(MiB, a.token)).length).toBeGreaterThan(MiB);
  });

  it("is charged over gRPC to a known token's own tenant, from its first bytes", async () => {
    await network.send('probe', 'Now the token is known', a);
    const session = connect(`http://127.0.0.1:${Number(new URL(url).port) + 1}`);
    onTestFinished(() => session.destroy());
    const prefix = Buffer.alloc(5);
    prefix.writeUInt32BE(MiB, 1);
    const { path } = A2AService.sendMessage;
    const grpc = { ':method': 'POST', ':path': path, 'content-type': 'application/grpc' };
    session.request({ ...grpc, authorization: `Bearer ${a.token}` }).write(prefix);
    const lead = () => budget.compare({ tenant: 'a', subject: 'ada' }, { tenant: 'b', subject: 'ada' });
    await eventually(() => expect(lead()).toBeGreaterThanOrEqual(MiB));
    session.destroy();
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
    await expect(network.getTask('probe', id, a)).rejects.toThrow(/413.*MEMORY_LIMIT/);
  });

  it.each([
    ['its owner', (id: string) => network.call('probe', 'CancelTask', { id }, a), 'artifact'],
    ['its owner', (id: string) => network.call('probe', 'CancelTask', { id }, a), 'status'],
    ['an operator', (id: string) => network.json(`/api/v1/tasks/${id}/cancel`, { ...a, body: {} }), 'artifact'],
  ])('that cannot be read is canceled by %s (%#)', async (_who, cancel, type) => {
    const id = (await network.send('probe', { script: { ask: 'Ready?' } }, a)).taskId!;
    const parts = [{ text: 'x'.repeat(24 * MiB) }];
    const message = { messageId: 'm', role: 'ROLE_AGENT', parts };
    const entry = {
      type,
      at: new Date(),
      state: 'input-required',
      ...(type === 'status' ? { message } : { artifact: { artifactId: 'a', parts } }),
    };
    await network.database.query(
      `WITH grown AS (UPDATE rookery.tasks SET seq = seq + 1, size = size + length($3) WHERE id = $1 RETURNING id, seq)
       INSERT INTO rookery.${type === 'artifact' ? 'artifacts' : 'task_events (task_id, seq, type, body)'} SELECT id, seq, $2, $3 FROM grown`,
      [id, type, JSON.stringify(entry)],
    );
    await expect(network.getTask('probe', id, a)).rejects.toThrow(/413/);
    expect(JSON.stringify(await cancel(id))).toMatch(/"state":"(TASK_STATE_CANCELED|canceled)"/);
    const settled = `SELECT FROM rookery.tasks WHERE id = $1 AND state = 'canceled' AND lease_until IS NULL`;
    await eventually(async () => (await network.database.query(settled, [id])).length > 0);
  });

  it('is canceled by its owner while it runs and overdraws the budget, though they can start nothing', async () => {
    const script = { chunks: 200, chunkBytes: MiB, everyMs: 10 };
    const { taskId: id } = await network.send('probe', { script }, { ...a, returnImmediately: true });
    await eventually(() => charged() > 1.2 * budget.capacity);
    expect((await network.fetch(SEND, { ...a, url, headers, body: messageOf('Hello') })).status).toBe(503);
    expect(await network.call('probe', 'CancelTask', { id }, a)).toMatchObject({
      status: { state: 'TASK_STATE_CANCELED' },
    });
  });

  it('fails a queued retry, and names the limit, if the log that it inherits can never be read', async () => {
    const failed = await network.send('probe', { script: { fail: 'No' } }, a);
    const retry = await network.send('probe', 'Hello', a);
    await network.database.query('UPDATE rookery.tasks SET size = $2 WHERE id = $1', [failed.taskId, 24 * MiB]);
    await network.database.query(
      `WITH opening AS (
         UPDATE rookery.task_events SET body = jsonb_set(body::jsonb, '{message,metadata}', $2)::text
         WHERE task_id = $1 AND seq = 1
       ), events AS (DELETE FROM rookery.task_events WHERE task_id = $1 AND seq > 1),
       artifacts AS (DELETE FROM rookery.artifacts WHERE task_id = $1)
       UPDATE rookery.tasks SET state = 'submitted', seq = 1, lease_until = now(), worker = NULL WHERE id = $1`,
      [retry.taskId, { retryOf: failed.taskId }],
    );
    await eventually(async () =>
      expect(JSON.stringify(await network.getTask('probe', retry.taskId!, a))).toContain('too_much_data'),
    );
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

  it("charges a peer's gRPC messages, alone and together", async () => {
    const wordy = await startWordyGrpcAgent();
    onTestFinished(wordy.close);
    await network.json('/api/v1/agents', { body: { url: wordy.url } });
    const ask = (data: Order) => network.json<Run>('/api/v1/ask', { ...b, body: { data, skill: 'wordy-grpc/work' } });
    const tooMuch = { state: 'failed', error: { code: 'too_much_data' } };
    expect(await ask({ objects: 5000, chunks: 2 })).toMatchObject({ state: 'completed' });
    // Each of these characters is also the tag of a nested message.
    expect(await ask({ objects: 1, text: '2'.repeat(400_000) })).toMatchObject({ state: 'completed' });
    expect(await ask({ objects: 5000, chunks: 30 })).toMatchObject(tooMuch);
    expect(await ask({ objects: 100_000 })).toMatchObject(tooMuch);
    const numbered = { objects: 3000, key: '1000' };
    expect(await ask({ ...numbered, text: '42' })).toMatchObject({
      steps: [{ text: '42', data: JSON.parse(listOf(numbered)) }],
    });
  });

  it("charges the SDK's copies of the metadata that goes to a peer of A2A 0.3, and comes from it", async () => {
    const numbered = (objects: number) => ({ rows: JSON.parse(listOf({ objects, key: '1000' })) });
    const answer = async (request: IncomingMessage) => {
      const card = { ...JSON.parse(cardOf('old', '')), supportedInterfaces: undefined, protocolVersion: '0.3.0' };
      if (request.method === 'GET') return { ...card, url: old.url };
      const { id, params } = JSON.parse(await bodyText(request));
      const metadata = numbered(Number(params.message?.parts[0].text ?? 1));
      const parts = [{ kind: 'data', data: numbered(3000) }];
      return { jsonrpc: '2.0', id, result: { kind: 'message', messageId: 'm', role: 'agent', parts, metadata } };
    };
    const old: Awaited<ReturnType<typeof standIn>> = await standIn((request, response) => {
      response.setHeader('content-type', 'application/json');
      void answer(request).then((body) => response.end(JSON.stringify(body)));
    });
    onTestFinished(old.close);
    await network.json('/api/v1/agents', { body: { url: old.url } });
    const ask = async (there: number, back: number) => {
      const parts = [{ text: String(back), metadata: numbered(there) }];
      const message = { ...messageOf('').message, parts, metadata: { skill: 'old/work' } };
      const { task } = await network.call<{ task: { id: string } }>('orchestrator', 'SendMessage', { message }, b);
      return network.json<Run>(`/api/v1/runs/${task.id}`, b);
    };
    const tooMuch = { state: 'failed', error: { code: 'too_much_data' } };
    expect(await ask(100, 100)).toMatchObject({ state: 'completed' });
    expect(await ask(3000, 1)).toMatchObject(tooMuch);
    expect(await ask(1, 3000)).toMatchObject(tooMuch);
  });

  describe('with a peer whose answers each fit', () => {
    const ask = (data: Order) => network.json<Run>('/api/v1/ask', { ...b, body: { data, skill: 'wordy/work' } });
    const tooMuch = { state: 'failed', error: { code: 'too_much_data' } };

    beforeAll(async () => {
      const wordy = await startWordyAgent();
      await network.json('/api/v1/agents', { body: { url: wordy.url } });
      return wordy.close;
    });

    it('takes many in turn, each charged until it is in the log', async () => {
      let peak = 0;
      const book = budget.book.bind(budget);
      const spy = vi.spyOn(budget, 'book').mockImplementation((...args) => {
        book(...args);
        peak = Math.max(peak, budget.overdrawn);
      });
      onTestFinished(() => spy.mockRestore());
      const runs = await times(8, () => ask({ objects: 20_000 }));
      expect(runs.map(({ state }) => state)).toEqual(Array(8).fill('completed'));
      expect(peak).toBeLessThan(1.5 * budget.capacity);
    });

    it.each(['chunks', 'messages'])('fails a call whose %s add up to more than the budget', async (events) => {
      expect(await ask({ objects: 5000, [events]: 2 })).toMatchObject({ state: 'completed' });
      expect(await ask({ objects: 5000, [events]: 30 })).toMatchObject(tooMuch);
    });

    it('fails a run whose answers add up to more than the budget', async () => {
      const each = { id: 'each', skill: 'wordy/work', forEach: '${input.rows}', input: { objects: 5000 } };
      await save('wide', { steps: [each], answer: 'Done' });
      const run = (rows: number) =>
        network.json<Run>('/api/v1/workflows/wide/runs', { ...a, body: { input: { rows: Array(rows).fill(0) } } });
      expect(await run(2)).toMatchObject({ state: 'completed' });
      expect(await run(30)).toMatchObject(tooMuch);
    });
  });
});
