import type { OpenAPIObject } from '@nestjs/swagger';
import { Content } from 'rookery';
import { eventually, startNetwork, startScriptedModel, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { type Page, routingSchema, type TaskDetail, taskDetailSchema, type TaskSummary } from '#api';
import cosine from '../../agents/cosine/src/main.js';
import probe from '../../agents/probe/src/main.js';
import sine from '../../agents/sine/src/main.js';
import orchestrator from '../src/main.js';
import { Api, problemIn, statesOf } from './api.js';
import { greenhouse, Greenhouse } from './greenhouse.js';

let network: TestNetwork;
let api: Api;
let plants: Greenhouse;

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, sine, cosine, probe, greenhouse] });
  api = new Api(network);
  plants = network.app('greenhouse').nest.get(Greenhouse);
});
afterAll(() => network.close());
beforeEach(() => plants.reset());

const script = (script: object, more?: object) => ({ skill: 'probe', data: { script }, ...more });
const agree = ({ taskId }: { taskId: string }) => api.ask({ taskId, text: 'yes' });
const tasks = (query: string, token?: string) => network.json<Page<TaskSummary>>(`/api/v1/tasks?${query}`, { token });

describe('a request', () => {
  it('is routed to one agent, and the decision is recorded and audited', async () => {
    const run = await api.ask('What is the sine of 0.5?');
    expect(run).toMatchObject({
      state: 'completed',
      answer: 'The sine of 0.5 is 0.479426',
      steps: [
        { agent: 'sine', skill: 'compute_sine', state: 'completed', attempts: 1, data: { result: Math.sin(0.5) } },
      ],
      routing: { selected: [{ agent: 'sine', method: 'classifier' }] },
    });
    expect(await api.run(`runs/${run.taskId}`)).toEqual(run);
    const sql = `SELECT detail FROM rookery.audit_logs WHERE task_id = $1 AND action = 'routing.decided'`;
    expect(await network.database.query(sql, [run.taskId])).toEqual([
      { detail: expect.stringContaining('compute_sine') },
    ]);
  });

  it('gets the same answer over A2A', async () => {
    expect(await network.send('orchestrator', 'cos(0)')).toMatchObject({ state: 'completed', data: { result: 1 } });
  });

  it('is rejected with suggestions in its own language when nothing fits', async () => {
    const run = await api.ask('给我讲个笑话');
    expect(run).toMatchObject({ state: 'rejected', steps: [], answer: expect.stringContaining('您可以试试') });
    expect(run.suggestions).toContainEqual(
      expect.objectContaining({ agent: 'sine', example: expect.stringContaining('正弦') }),
    );
  });

  it('is rejected with suggestions when every agent finds its part out of scope', async () => {
    for (const text of ['Water the lawn', 'Water the lawn, and measure the soil humidity of the lawn']) {
      expect(await agree(await api.ask(text))).toMatchObject({
        state: 'rejected',
        answer: expect.stringMatching(/^I only work indoors\n[^]*You could try/),
        error: { code: 'no_suitable_agent' },
        suggestions: expect.arrayContaining([expect.objectContaining({ agent: 'greenhouse' })]),
      });
    }
  });

  it.each(['Water the lawn, and compute the sine of 0', 'Water the orchard'])(
    'fails when work may have been done beside what is out of scope: %s',
    async (text) => {
      expect(await agree(await api.ask(text))).toMatchObject({ state: 'failed', error: { code: 'out_of_scope' } });
    },
  );

  it('is refused, and not sent to the next best skill, when the caller lacks a scope', async () => {
    const token = await network.token({ sub: 'visitor' });
    const run = await api.ask('Water the roses', { token });
    expect(run).toMatchObject({ state: 'rejected', answer: expect.stringContaining('plants:water'), steps: [] });
    expect(await api.ask('Water the roses, and compute the sine of 0', { token })).toMatchObject({
      state: 'failed',
      answer: expect.stringMatching(/^The sine of 0 is 0\n\n.*plants:water/),
      error: { code: 'missing_scope' },
    });
    expect(JSON.stringify([run.routing, run.suggestions])).not.toContain('water_plants');
    const chosen = await api.ask({ text: 'Water the roses', skill: 'water_plants' }, { token });
    expect(chosen).toMatchObject({ state: 'rejected', error: { message: expect.stringContaining('plants:water') } });
    expect(plants.watered).toEqual([]);
  });

  it('goes where the caller says', async () => {
    const text = 'What is the sine of 0?';
    for (const choice of [{ skill: 'probe' }, { skill: 'probe/probe' }, { agent: 'probe' }]) {
      expect(await api.ask({ text, ...choice })).toMatchObject({
        answer: text,
        routing: { selected: [{ method: 'explicit' }] },
      });
    }
    expect((await network.send('orchestrator', text, { skill: 'probe' })).text).toBe(text);
    const within = await api.ask({ text: 'How humid is the soil?', agent: 'greenhouse' });
    expect(within.steps).toMatchObject([{ skill: 'measure_humidity' }]);
    expect(await api.ask({ text, skill: 'juggle' })).toMatchObject({
      state: 'rejected',
      error: { code: 'unknown_skill' },
    });
  });

  it('passes data and files down and up unchanged', async () => {
    const data: unknown = JSON.parse('{"constructor":{"prototype":1},"__proto__":[null],"nul":"\\u0000"}');
    const files = [{ raw: 'AAEC', filename: 'a.bin', mediaType: 'application/octet-stream' }];
    const [step] = (await api.ask({ skill: 'probe', text: 'hi', data, files })).steps;
    expect(JSON.stringify(step?.data)).toBe(JSON.stringify(data));
    expect(step).toMatchObject({ text: 'hi', files });
  });

  it("fails in its one agent's own words", async () => {
    expect(await api.ask(script({ fail: 'Not today' }))).toMatchObject({
      state: 'failed',
      answer: 'Not today',
      error: { agent: 'probe', step: 'step1' },
    });
  });

  it('keeps its context in a conversation', async () => {
    const { contextId } = await api.ask('What is the cosine of 1?');
    await api.ask({ text: 'Tell me a joke', contextId });
    await agree(await api.ask({ text: 'Water the lawn', contextId }));
    expect(await api.ask({ text: 'And what about 0?', contextId })).toMatchObject({
      steps: [{ agent: 'cosine', data: { result: 1 } }],
      routing: { selected: [{ method: 'follow-up' }] },
    });
  });

  it('keeps a detail through several follow-ups', async () => {
    const { contextId } = await api.ask('What is the cosine of 0.3?');
    await api.ask({ text: 'What about the sine?', contextId });
    expect((await api.ask({ text: 'And the cosine?', contextId })).answer).toBe('The cosine of 0.3 is 0.955336');
  });

  it('is told of a part that no agent fits', async () => {
    expect(await api.ask('What is the sine of 0.5, and order me a pizza')).toMatchObject({
      state: 'completed',
      answer: expect.stringMatching(/^The sine of 0.5 is 0.479426\s+I found no agent for "order me a pizza"/),
      routing: { unserved: ['order me a pizza'] },
    });
  });

  it('is listed and audited when a filter is left blank', async () => {
    await api.ask('sin(1)');
    for (const path of ['tasks?agent=&state=&since=', 'audit?taskId=&agent=&since=']) {
      expect((await network.json<Page<unknown>>(`/api/v1/${path}`)).items).not.toEqual([]);
    }
  });

  it('can be routed without being run', async () => {
    const routing = routingSchema.parse(await network.json('/api/v1/route', { body: { text: 'Water the roses' } }));
    expect(routing.selected).toMatchObject([{ agent: 'greenhouse', skill: 'water_plants' }]);
    expect(routing.candidates).toHaveLength(5);
    expect(plants.watered).toEqual([]);
  });

  it('runs once for one Idempotency-Key, which no other request may use', async () => {
    const headers = { 'idempotency-key': 'once' };
    const runs = await Promise.all(
      [1, 2, 3].map(() => api.ask({ text: 'Water the roses', skill: 'water_plants' }, { headers })),
    );
    expect(new Set(runs.map(({ taskId, state }) => `${taskId} ${state}`)).size).toBe(1);
    expect(plants.watered).toHaveLength(1);
    expect(await api.problem('ask', { headers, body: { text: 'cos(0)' } })).toMatchObject({ status: 422 });
  });
});

describe('several intents', () => {
  const text = 'Measure the soil humidity, and compute the sine of 0';

  it('run side by side, and their answers are joined', async () => {
    const release = plants.hold();
    const { taskId, state } = await api.ask({ text, wait: false });
    expect(state).toBe('working');
    await eventually(async () =>
      expect(statesOf(await api.run(`runs/${taskId}`))).toEqual({ step1: 'working', step2: 'completed' }),
    );
    release();
    expect((await api.events(taskId)).at(-1)).toMatchObject({
      run: { answer: 'The humidity is 40%\n\nThe sine of 0 is 0' },
    });
  });

  it('keep the answers that there are when one fails, and a retry does only the rest', async () => {
    plants.broken.add('humidity');
    const failed = await api.ask(text);
    expect(failed).toMatchObject({
      state: 'failed',
      answer: 'greenhouse/measure_humidity failed: The pump is broken\n\nThe sine of 0 is 0',
      error: { code: 'pump', message: 'The pump is broken', agent: 'greenhouse', step: 'step1' },
    });
    expect(failed.steps[0]?.attemptLog).toMatchObject([{ failure: { message: 'The pump is broken' } }]);
    const retry = (taskId: string) => api.run(`runs/${taskId}/retry`, { method: 'POST' });
    const again = await retry(failed.taskId);
    expect(again).toMatchObject({ state: 'failed', retryOf: failed.taskId });

    plants.broken.clear();
    const mended = await retry(again.taskId);
    expect(mended).toMatchObject({ state: 'completed', answer: 'The humidity is 40%\n\nThe sine of 0 is 0' });
    expect((await retry(again.taskId)).taskId).toBe(mended.taskId);
    expect(mended.steps[1]).toEqual({ ...failed.steps[1], inherited: true });
    expect(await api.problem(`runs/${mended.taskId}/retry`, { method: 'POST' })).toMatchObject({ status: 409 });
  });

  it('may each ask, and each answer goes to the agent that asked', async () => {
    let run = await api.ask('Compute the sine. Also compute the cosine.');
    for (let round = 0; round < 2; round++) {
      expect(run.state).toBe('input-required');
      run = await api.ask({ taskId: run.taskId, data: { number: run.answer.includes('cosine') ? 0 : 1 } });
    }
    expect(run.steps).toMatchObject([
      { agent: 'sine', attempts: 1, data: { result: Math.sin(1) } },
      { agent: 'cosine', attempts: 1, data: { result: 1 } },
    ]);
  });

  it("run as a chat model's plan when one needs another", async () => {
    const steps = [
      { skill: 'cosine/compute_cosine', text: 'cosine of 1', needs: [] },
      { skill: 'sine/compute_sine', text: 'sine of {{step1}}', needs: [1] },
    ];
    const model = await startScriptedModel({ chat: () => ({ json: { steps, confidence: 0.9, reason: 'In turn' } }) });
    const replica = await network.addReplica(orchestrator, model.env);
    onTestFinished(() => replica.close().then(() => model.close()));
    const run = await api.ask('Take the cosine of 1, then the sine of that', { url: replica.url });
    expect(run.steps).toMatchObject([{ id: 'step1' }, { needs: ['step1'], data: { result: Math.sin(Math.cos(1)) } }]);
  });
});

describe('a request for an effect', () => {
  const text = 'Did anyone water the roses?';

  it('runs only once the caller agrees', async () => {
    const asked = await api.ask(text);
    expect(asked).toMatchObject({
      state: 'input-required',
      answer: expect.stringContaining('water_plants'),
    });
    expect(await api.ask({ taskId: asked.taskId, text: 'hmm' })).toMatchObject({
      state: 'input-required',
      answer: asked.answer,
    });
    expect(plants.watered).toEqual([]);
    expect(await api.ask({ taskId: asked.taskId, text: 'yes' })).toMatchObject({ state: 'completed' });
    expect(plants.watered).toEqual([text]);
  });

  it('ends rejected after a no, with nothing to retry', async () => {
    const { taskId } = await api.ask(text);
    expect(await api.ask({ taskId, text: 'no' })).toMatchObject({
      state: 'rejected',
      error: { code: 'not_confirmed' },
    });
    expect(await api.problem(`runs/${taskId}/retry`, { method: 'POST' })).toMatchObject({ status: 409 });
    expect(plants.watered).toEqual([]);
  });

  it('keeps its other answers after a no', async () => {
    const { taskId } = await api.ask('Water the roses, and compute the sine of 0');
    expect(await api.ask({ taskId, text: 'no' })).toMatchObject({
      state: 'completed',
      answer: expect.stringMatching(/will not go ahead[^]*The sine of 0 is 0/),
    });
    expect(plants.watered).toEqual([]);
  });
});

describe('a run', () => {
  it('streams its chunks, stops at a question, and goes on from the last event', async () => {
    const { taskId } = await api.ask(script({ chunks: 3, ask: 'More?' }, { wait: false }));
    const events = await api.events(taskId);
    const chunks = events.flatMap((event) => (event.type === 'artifact' ? new Content(event.artifact.parts).text : []));
    expect(chunks).toEqual(['1,', '2,', '3,']);
    expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['routing', 'step']));
    expect(events.at(-1)).toMatchObject({ type: 'run', run: { state: 'input-required', answer: 'More?' } });

    await api.ask({ taskId, text: 'Enough', wait: false });
    const rest = await api.events(taskId, events.at(-1)?.id);
    expect(rest.filter(({ type }) => type === 'artifact')).toMatchObject([
      { artifact: { parts: [{ text: 'Enough' }] } },
    ]);
    expect(rest.at(-1)).toMatchObject({ run: { state: 'completed' } });
    expect(await api.events(taskId, rest.at(-1)?.id)).toEqual(rest.slice(-1));
    expect((await api.events(taskId)).filter(({ type }) => type === 'run')).toHaveLength(1);
  });

  it('takes its child with it when it is canceled', async () => {
    const { taskId, traceId } = await api.ask(script({ sleepMs: 60_000 }, { wait: false }));
    const child = async () => (await tasks(`traceId=${traceId}&agent=probe`)).items[0]?.state;
    await eventually(async () => expect(await child()).toBe('working'));
    const run = await api.run(`runs/${taskId}/cancel`, { method: 'POST' });
    expect([run.state, statesOf(run)]).toEqual(['canceled', { step1: 'canceled' }]);
    await eventually(async () => expect(await child()).toBe('canceled'));
    expect(await api.problem(`runs/${taskId}/cancel`, { method: 'POST' })).toMatchObject({ status: 409 });
  });

  it('does not exist for another user', async () => {
    const { taskId } = await api.ask(script({ fail: 'No' }));
    const token = await network.token({ sub: 'other' });
    const invented = await api.problem('runs/nonsense', { token });
    expect(invented.status).toBe(404);
    for (const [method, path] of [
      ['GET', ''],
      ['GET', '/events'],
      ['POST', '/cancel'],
      ['POST', '/retry'],
    ]) {
      expect(await api.problem(`runs/${taskId}${path}`, { token, method })).toEqual(invented);
    }
    expect(await api.problem('ask', { token, body: { taskId, text: 'yes' } })).toEqual(invented);
    const message = { messageId: 'm', role: 'ROLE_USER', parts: [{ text: 'x' }], metadata: { retryOf: taskId } };
    await expect(network.call('orchestrator', 'SendMessage', { message }, { token })).rejects.toMatchObject({
      code: -32001,
    });
  });
});

describe('a bad request', () => {
  it.each([
    ['{}', 400, 'text: is required'],
    ['{"text":" "}', 400, 'text: is required'],
    ['{"text":42}', 400, 'text: '],
    ['{"text":"a","contextID":"b"}', 400, 'contextID'],
    ['{"text":"a","contextId":"\\u0000"}', 400, 'contextId: '],
    ['{"files":[{"raw":"!"}]}', 400, 'files[0].raw: '],
    ['{"files":[{}]}', 400, 'files[0]: '],
    ['{"text":"a","data":1,"files":[{"raw":""},{"url":"x"},{}]}', 400, 'files[1].url: expected a URL; files[2]: '],
    [JSON.stringify({ files: Array.from({ length: 1001 }, () => ({ raw: '' })) }), 400, 'files: has more than 1000'],
    ['{"text":"a","taskId":""}', 400, 'taskId: is empty'],
    ['{"text":', 400, 'not valid JSON'],
    [`{"data":${'['.repeat(10_000)}${']'.repeat(10_000)}}`, 400, 'nested more than 100 deep'],
  ])('%# gets a problem document that names the cause', async (body, status, detail) => {
    expect(await problemIn(await api.send('POST', 'ask', body))).toMatchObject({
      status,
      detail: expect.stringContaining(detail),
    });
  });

  it('gets one too for a wrong token, media type or path', async () => {
    expect(await api.problem('ask', { token: 'wrong', body: { text: 'a' } })).toMatchObject({ status: 401 });
    expect(await problemIn(await api.send('POST', 'ask', 'text=a', 'text/plain'))).toMatchObject({ status: 415 });
    expect(await api.problem('nothing')).toMatchObject({ status: 404 });
  });
});

describe('the tasks of all apps', () => {
  let admin: string;
  let taskId: string;

  beforeAll(async () => {
    admin = await network.token({ sub: 'boss', tenant: 'acme', scope: 'admin' });
    const [ann, bob] = await Promise.all(['ann', 'bob'].map((sub) => network.token({ sub, tenant: 'acme' })));
    ({ taskId } = await api.ask('sine of 1 and cosine of 2', { token: ann }));
    await api.ask(script({ fail: 'Secret reason' }), { token: bob });
  });

  it("are paged newest first, and an admin sees one tenant's", async () => {
    const ids: string[] = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const page: Page<TaskSummary> = await tasks(`limit=2${cursor && `&cursor=${cursor}`}`, admin);
      ids.push(...page.items.map(({ id }) => id));
      cursor = page.nextCursor;
    }
    expect(ids).toHaveLength(5);
    expect(ids).toEqual([...new Set(ids)].sort().reverse());
    expect((await tasks('tenant=acme')).items.map(({ id }) => id)).toEqual(ids);
    expect(await api.problem('tasks?tenant=default', { token: admin })).toMatchObject({ status: 403 });
    expect(await api.problem('tasks', { token: await network.token({ sub: 'ann' }) })).toMatchObject({ status: 403 });
  });

  it.each([
    ['agent=orchestrator&skill=&state=', 2],
    ['skill=compute_sine', 1],
    ['state=failed', 2],
    ['state=completed&agent=orchestrator', 1],
    ['owner=ann', 3],
    ['since=2020-01-01', 5],
    ['since=2999-01-01T00:00:00Z', 0],
    ['agent=nobody', 0],
  ])('are filtered by %s', async (query, count) => {
    expect((await tasks(query, admin)).items).toHaveLength(count);
  });

  it("show their children, and their content only to their tenant's admins", async () => {
    const detail = async (id: string | undefined, token?: string): Promise<TaskDetail> => {
      const answer = await network.json<TaskDetail>(`/api/v1/tasks/${id}`, { token });
      // Parsing drops what the schema does not document.
      expect(taskDetailSchema.parse(answer)).toEqual(answer);
      return answer;
    };
    const { calls, run } = await detail(taskId, admin);
    expect(run?.answer).toContain('0.841471');
    expect(await detail(calls[0]?.attemptLog[0]?.taskId, admin)).toMatchObject({
      agent: 'sine',
      owner: 'ann',
      actor: 'orchestrator',
    });

    const [failed] = (await tasks('state=failed&agent=orchestrator', admin)).items;
    const toOperator = await detail(failed?.id, await network.token({ sub: 'ops', scope: 'operator' }));
    expect(toOperator.calls).toMatchObject([{ agent: 'probe', state: 'failed' }]);
    expect(JSON.stringify(toOperator)).not.toContain('Secret');
    const rival = await network.token({ sub: 'boss', tenant: 'rival', scope: 'admin' });
    expect(await api.problem(`tasks/${taskId}`, { token: rival })).toMatchObject({ status: 404 });
  });
});

it('documents every operation, with examples that work in the order shown', async () => {
  const { paths } = await network.json<OpenAPIObject>('/openapi.json');
  type Example = { schema: { example?: unknown } };
  type Documented = {
    description: string;
    security: unknown[];
    parameters: (Example & { name: string })[];
    requestBody?: { content: Record<string, Example> };
  };
  const operations = Object.entries(paths)
    .filter(([path]) => /^\/api\/v1\/(ask|route|workflows)/.test(path))
    .flatMap(([path, methods]) =>
      Object.entries(methods as Record<string, Documented>).map(([method, operation]) => ({
        path,
        method,
        ...operation,
      })),
    );
  expect(operations).toHaveLength(10);
  for (const { path, method, description, security, parameters, requestBody } of operations.sort(
    (a, b) => Number(a.method === 'delete') - Number(b.method === 'delete'),
  )) {
    const url = path.replace(/\{(\w+)\}/g, (_, name) =>
      JSON.stringify(parameters.find((one) => one.name === name)?.schema.example).replaceAll('"', ''),
    );
    const response = await network.fetch(url, {
      method: method.toUpperCase(),
      body: requestBody?.content['application/json']?.schema.example,
    });
    expect({ url, ok: response.ok, description, security }).toEqual({
      url,
      ok: true,
      description: expect.any(String),
      security: [{ bearer: [] }],
    });
    expect(await response.text()).not.toMatch(/"state":"(failed|rejected)"/);
  }
});
