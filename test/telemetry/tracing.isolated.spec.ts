import { randomBytes } from 'node:crypto';
import { trace as otel } from '@opentelemetry/api';
import pg from 'pg';
import type { Task } from 'rookery';
import {
  eventually,
  type Run,
  type ScriptedModel,
  startNetwork,
  startScriptedModel,
  type TestNetwork,
} from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import echo from '../../apps/agents/echo/src/main.js';
import probe from '../../apps/agents/probe/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { requestFor, sdkClient, WIRES } from '../../libs/a2a/test/protocol/sdk-client.js';
import { messageOf, script } from '../support/streams.js';
import { consultant, desk, door } from './desk-app.js';
import { type OtlpReceiver, pathsOf, startOtlpReceiver } from './otlp-receiver.js';

const CALLER = '00f067aa0ba902b7';
const PRIVATE = 'a private matter';
const MODEL_API_KEY = 'key-of-the-model';
const BINDINGS = { JSONRPC: 'jsonrpc', 'HTTP+JSON': 'rest', GRPC: 'grpc' };
const DELEGATED = ['desk', 'desk > call probe', 'desk > call probe > probe'];

let otlp: OtlpReceiver;
let model: ScriptedModel;
let network: TestNetwork;

beforeAll(async () => {
  [otlp, model] = await Promise.all([startOtlpReceiver(), startScriptedModel({ chat: consultant })]);
  network = await startNetwork({
    apps: [orchestrator, desk, probe, echo],
    env: { ...otlp.env, LEASE: '2s', LOG_LEVEL: 'silent' },
    appEnv: { desk: { ...model.env, MODEL_API_KEY }, orchestrator: model.embeddingEnv },
  });
  const steps = [
    { id: 'first', skill: 'echo', input: 'hello' },
    { id: 'second', skill: 'desk/wait', needs: ['first'], input: 'hello' },
  ];
  await network.json('/api/v1/workflows/pair', { method: 'PUT', body: { steps } });
});

afterAll(async () => {
  await network.close();
  await model.close();
  otlp.close();
});

function newTrace(flags = '01') {
  const traceId = randomBytes(16).toString('hex');
  return { traceId, traceparent: `00-${traceId}-${CALLER}-${flags}` };
}

async function toDesk(message: object, { traceparent } = newTrace(), returnImmediately = false): Promise<Task> {
  const headers = { 'a2a-version': '1.0', traceparent };
  const body = { message, configuration: { returnImmediately } };
  return (
    await network.json<{ task: Task }>('/agents/desk/message:send', { url: network.app('desk').url, headers, body })
  ).task;
}

const using = (skill: string, data: object = {}) => messageOf(data, { metadata: { skill } });
const saying = (skill: string) => messageOf({}, { metadata: { skill }, parts: [{ text: PRIVATE }] });

/** Waits until the trace is exactly these spans, leaving steps aside. */
function expectTrace(traceId: string, paths: string[], root: string | null = CALLER) {
  return eventually(() => {
    const spans = otlp.of(traceId);
    expect(pathsOf(spans, root ?? undefined).filter((path) => /^\?|(?<! > step)$/.test(path))).toEqual(
      paths.toSorted(),
    );
    expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(spans.length);
    return spans;
  });
}

describe('one connected trace', () => {
  it.each([5, 500])('has the same three spans for a delegated, non-blocking task of %i chunks', async (chunks) => {
    const trace = newTrace();
    const { id, contextId } = await toDesk(using('forward', script({ chunks })), trace, true);
    const spans = await expectTrace(trace.traceId, DELEGATED);
    expect(spans.map(({ service }) => String(service)).toSorted()).toEqual(['desk', 'desk', 'probe']);
    expect(spans.find(({ parentSpanId }) => parentSpanId === CALLER)?.attributes).toMatchObject({
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': 'desk',
      'gen_ai.conversation.id': contextId,
      'rookery.task.id': id,
      'rookery.task.state': 'completed',
    });
  });

  it.each(WIRES)('goes on from the caller over $binding $version', async (wire) => {
    const { traceId, traceparent } = newTrace();
    const client = await sdkClient(`${network.app('desk').url}/agents/desk`, wire, await network.token());
    await client.sendMessage(requestFor('forward'), { serviceParameters: { traceparent } });
    const entry = (await expectTrace(traceId, DELEGATED)).find(({ parentSpanId }) => parentSpanId === CALLER);
    expect(entry?.attributes['rookery.binding']).toBe(BINDINGS[wire.binding]);
  });

  it("begins at the orchestrator, covers routing, and is the run's traceId", async () => {
    const { traceId } = await network.ask('echo hello');
    await eventually(() => {
      expect(new Set(pathsOf(otlp.of(traceId)))).toEqual(
        new Set(
          ['', ' > step', ' > route', ' > embeddings scripted', ' > call echo', ' > call echo > echo'].map(
            (path) => `orchestrator${path}`,
          ),
        ),
      );
    });
  });

  it('shows each attempt and the fallback', async () => {
    const trace = newTrace();
    await toDesk(using('insist', script({ fail: PRIVATE })), trace);
    const paths = [...DELEGATED, ...DELEGATED.slice(1), 'desk > call echo', 'desk > call echo > echo'];
    const attempts = (await expectTrace(trace.traceId, paths)).filter(({ kind }) => kind === 'client');
    expect(attempts.map(({ attributes }) => attributes['error.type'])).toEqual(['failed', 'failed', undefined]);
  });

  it('shows model and tool calls, with their tokens', async () => {
    const trace = newTrace();
    await toDesk(saying('consult'), trace);
    const chats = Array<string>(3).fill('desk > chat scripted');
    const spans = await expectTrace(trace.traceId, ['desk', ...chats, 'desk > execute_tool lookup']);
    for (const { attributes } of spans.filter(({ name }) => name === 'chat scripted')) {
      expect(attributes).toMatchObject({ 'gen_ai.usage.input_tokens': 10, 'gen_ai.usage.output_tokens': 5 });
    }
  });

  it('keeps a later turn, and links it to the trace that its answer came under', async () => {
    const [trace, other] = [newTrace(), newTrace()];
    const { id } = await toDesk(using('forward', script({ ask: 'Which?' })), trace);
    await toDesk(messageOf({ answer: PRIVATE }, { taskId: id }), other);
    const spans = await expectTrace(trace.traceId, [...DELEGATED, ...DELEGATED.map((path) => `desk > ${path}`)]);
    expect(spans.flatMap(({ links }) => links)).toMatchObject([{ traceId: other.traceId, spanId: CALLER }]);
    expect(otlp.of(other.traceId)).toEqual([]);
  });

  it.each([
    ['working', { sleepMs: 60_000 }],
    ['input-required', { ask: 'Which?' }],
  ])('has each span once for a task that is canceled while %s', async (state, steps) => {
    const trace = newTrace();
    const { id } = await toDesk(using('forward', script(steps)), trace, true);
    const inState = async (wanted: string) => {
      const sql = 'SELECT FROM rookery.tasks WHERE trace_id = $1 AND state = $2';
      return (await network.database.query(sql, [trace.traceId, wanted])).length === 2;
    };
    await eventually(() => inState(state));
    await network.call('desk', 'CancelTask', { id });
    await eventually(() => inState('canceled'));
    await flushed();
    const turns = (await expectTrace(trace.traceId, DELEGATED)).filter(({ kind }) => kind === 'server');
    const ended = state === 'working' ? 'canceled' : state;
    expect(turns.map(({ attributes }) => attributes['rookery.task.state'])).toEqual([ended, ended]);
  });

  it('survives kill -9 of the replica that was running a workflow', async () => {
    const replica = await network.spawnReplica(orchestrator);
    const body = { skill: 'pair', text: 'go', wait: false };
    const { traceId } = await network.json<Run>('/api/v1/ask', { url: replica.url, body });
    const child = "SELECT FROM rookery.tasks WHERE trace_id = $1 AND agent = 'desk'";
    await eventually(async () => (await network.database.query(child, [traceId])).length > 0);
    await replica.stop('SIGKILL');
    door.open();

    const calls = ['', ' > call echo', ' > call echo > echo', ' > call desk', ' > call desk > desk'];
    const workflow = calls.map((path) => `orchestrator > invoke_workflow pair${path}`);
    await eventually(() => {
      // If the kill came before the child's id was stored, the message was sent again in a second attempt.
      const paths = new Set(pathsOf(otlp.of(traceId)).filter((path) => !/^orchestrator.* > step$/.test(path)));
      expect(paths).toEqual(new Set(['orchestrator', 'orchestrator > resume', ...workflow]));
    });
  });
});

/** Each app exports in order, so whatever ended before this request has arrived once its spans have. */
async function flushed(): Promise<void> {
  const trace = newTrace();
  await toDesk(using('forward'), trace);
  await expectTrace(trace.traceId, DELEGATED);
}

it('records nothing of a request that is not sampled, and still gives its tasks its trace id', async () => {
  const trace = newTrace('00');
  await toDesk(using('forward'), trace);
  await flushed();
  expect(otlp.of(trace.traceId)).toEqual([]);
  expect(await network.database.query('SELECT FROM rookery.tasks WHERE trace_id = $1', [trace.traceId])).toHaveLength(
    2,
  );
});

it('names the step that failed and the kind of its error', async () => {
  const trace = newTrace();
  await toDesk(saying('stumble'), trace);
  expect((await expectTrace(trace.traceId, ['desk'])).map(({ attributes }) => attributes)).toMatchObject([
    { 'rookery.step': 'charge', 'error.type': 'RangeError' },
    { 'rookery.step': 'charge', 'error.type': 'internal' },
  ]);
});

it('exports no content, token or secret', async () => {
  await Promise.all(
    [saying('consult'), saying('stumble'), using('insist', script({ fail: PRIVATE }))].map((message) =>
      toDesk(message),
    ),
  );
  await flushed();
  const settings = Object.entries(await network.environmentFor(desk));
  const keys = settings.flatMap(([name, value]) => (/KEY|SECRET|DATABASE_URL/.test(name) && value ? value : []));
  expect(keys.length).toBeGreaterThan(2);
  const exported = otlp.bodies.join();
  for (const secret of [PRIVATE, MODEL_API_KEY, 'It is so', ...keys]) expect(exported).not.toContain(secret);
  expect(exported).not.toMatch(/eyJ|bearer/i);
});

describe("a user's own spans", () => {
  it("nest under the task's span, and inside a step under the step's", async () => {
    const traces = [newTrace(), newTrace(), newTrace()];
    await Promise.all(traces.map((trace) => toDesk(using('look_up'), trace)));
    for (const { traceId } of traces) {
      const paths = ['desk', 'desk > before', 'desk > step > a', 'desk > step > b', 'desk > after'];
      const spans = await expectTrace(traceId, paths);
      for (const key of ['a', 'b']) {
        const step = spans.find(({ attributes }) => attributes['rookery.step'] === key);
        expect(spans.find(({ name }) => name === key)?.parentSpanId).toBe(step?.spanId);
      }
    }
  });

  it('have an active span only in a sampled task', async () => {
    const tasks = await Promise.all(['01', '00', '01', '00'].map((flags) => toDesk(using('look_up'), newTrace(flags))));
    expect(tasks.map(({ artifacts }) => artifacts?.[0]?.parts[0]?.data)).toEqual([true, false, true, false]);
  });

  it("do not take in Rookery's queries, which tasks share", async () => {
    // Where the instrumentation of `pg` looks for a query's parent.
    const parents = [];
    const query: (...args: never[]) => unknown = Reflect.get(pg.Client.prototype, 'query');
    const spy = vi.spyOn(pg.Client.prototype, 'query').mockImplementation(function (...args) {
      parents.push(otel.getActiveSpan());
      return Reflect.apply(query, this, args);
    });
    onTestFinished(() => spy.mockRestore());
    await Promise.all([1, 2, 3].map(() => toDesk(using('look_up'))));
    expect(new Set(parents)).toEqual(new Set([undefined]));
  });
});
