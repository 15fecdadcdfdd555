import { readdirSync, readFileSync } from 'node:fs';
import { type ScriptedModel, startNetwork, startScriptedModel, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { App } from '#a2a';
import { bundle } from '#local';
import { addDays, dayIn } from '#samples/dates';
import orchestrator from '../apps/orchestrator/src/main.js';

/** A zone where it is about noon, so that the day cannot change under a test. */
const offset = new Date().getUTCHours() - 12;
const TIME_ZONE = `Etc/GMT${offset < 0 ? '' : '+'}${offset}`;
const tomorrow = addDays(dayIn(TIME_ZONE, new Date()), 1);

/** Every agent that `rookery up` starts, since each card is a rival in routing. */
const shipped = readdirSync('apps/agents').filter((folder) => !bundle.forTests.includes(folder));
const load = async (folder: string) =>
  ((await import(`../apps/agents/${folder}/src/main.ts`)) as { default: App }).default;

let network: TestNetwork;
let model: ScriptedModel;

beforeAll(async () => {
  model = await startScriptedModel();
  network = await startNetwork({
    apps: [orchestrator, ...(await Promise.all(shipped.map(load)))],
    env: { TIME_ZONE },
    appEnv: {
      cosine: model.env,
      calculator: model.env,
      'math-workflow': model.env,
      ticket: model.env,
      trip: model.env,
    },
  });
});
beforeEach(() => {
  model.chat = () => ({ status: 503 });
});
afterAll(async () => {
  await network.close();
  await model.close();
});

describe('the examples of docs/teams.md', () => {
  const examples = [
    ['cos 3π/4', 'cosine', '-0.707107'],
    ['一百二十度的正弦是多少', 'sine', '0.866025'],
    ['Add 9 and 7, then take the square root', 'calculator', '= 4'],
    ['sin(1)^2 + cos(1)^2', 'math-workflow', '= 1'],
    ['广东深圳天气怎么样', 'weather', '深圳'],
    ['Is the weather good for cycling around West Lake in Hangzhou tomorrow?', 'trip', 'cycling: '],
    ['Negotiate with the contractor to paint the fence in 3 days, at most 5 days', 'requester', 'your limit is 5'],
  ];

  it('are all asked here', () => {
    const commands = readFileSync('docs/teams.md', 'utf8').matchAll(/rookery ask "(.*)"/g);
    expect([...commands].map(([, text]) => text)).toEqual(examples.map(([text]) => text));
  });

  it.each(examples)('%s is answered by %s', async (text, agent, answer) => {
    expect(await network.ask(text)).toMatchObject({ steps: [{ agent }], answer: expect.stringContaining(answer) });
  });
});

describe('mathematics', () => {
  it.each([
    ['What is the sine of 0.7854?', 'sine', 'The sine of 0.7854 is 0.707108'],
    ['Calculate cosine for 1.0472', 'cosine', '0.499998'],
    ['计算0.5的正弦值', 'sine', '0.5 的正弦值是 0.479426'],
    ['What is the tangent of 90°?', 'tangent', 'undefined'],
    ['计算 6 * 7', 'calculator', '= 42'],
    ['10 + 5 * 2', 'calculator', '= 20'],
    ['Add 5 and 3', 'calculator', '= 8'],
    ['sin(1) + 2*cos(0.5)', 'math-workflow', '= 2.596636'],
  ])('answers %s', async (text, agent, answer) => {
    expect(await network.ask(text)).toMatchObject({ steps: [{ agent }], answer: expect.stringContaining(answer) });
  });

  it.each([
    '计算30度角的正弦和余弦值，然后告诉我它们的平方和。',
    'Calculate the sine and cosine of 30 degrees, then tell me the sum of their squares.',
  ])('delegates the steps of %s', async (text) => {
    const steps = [{ agent: 'sine', result: 0.5 }, { agent: 'cosine' }, { agent: 'calculator' }];
    expect((await network.ask(text)).steps).toMatchObject([{ data: { result: 1, steps } }]);
  });

  it('calls once for a repeated term, and has no result where a term has none', async () => {
    const { data } = await network.send('math-workflow', { expression: 'tan(90°) * tan(90°) + 1' });
    expect(data).toEqual({ result: null, steps: [{ agent: 'tangent', expression: 'tan(90°)', result: null }] });
  });

  it('asks about a decimal comma, and goes on from the result', async () => {
    const { state, taskId, contextId } = await network.send('calculator', '1,5 + 2');
    expect(state).toBe('input-required');
    expect((await network.send('calculator', '1.5', { taskId })).data).toEqual({ result: 3.5 });
    expect((await network.send('calculator', 'now times 4', { contextId })).data).toEqual({ result: 14 });
    expect((await network.send('calculator', 'now times 4')).state).toBe('rejected');
    await network.send('sine', 'sin(1)', { contextId });
    expect((await network.send('calculator', 'now times 4', { contextId })).state).toBe('rejected');
  });

  it('says what the calculator does', async () => {
    expect((await network.send('calculator', '你能做什么？')).text).toContain('阶乘');
  });

  it('asks before it uses an angle that the model read', async () => {
    model.chat = () => ({ json: { number: 60, unit: 'degrees' } });
    const ask = () => network.send('cosine', 'cosine of the complement of 30°');
    const { text, taskId } = await ask();
    expect(text).toBe('Do you mean the cosine of 60°? (yes or no)');
    expect((await network.send('cosine', 'yes', { taskId })).data).toEqual({ result: 0.5 });
    expect((await network.send('cosine', 'no', { taskId: (await ask()).taskId })).state).toBe('rejected');
  });

  it.each(['calculator', 'math-workflow'])('%s lets the model write out a word problem, and says so', async (agent) => {
    model.chat = () => ({ json: { expression: '3 * 12' } });
    const { text } = await network.send(agent, 'eggs in three cartons of a dozen');
    expect(text).toMatch(/^A model read your request as 3 \* 12\..*\n3 \* 12 = 36/);
    expect((await network.send(agent, '3 * 12')).text).toMatch(/^3 \* 12 = 36/);
  });

  it("says that an impossible expression is the model's", async () => {
    model.chat = () => ({ json: { expression: '12 / 0' } });
    expect(await network.send('calculator', 'eggs in three cartons of a dozen')).toMatchObject({
      state: 'rejected',
      text: expect.stringContaining('A model read your request as 12 / 0'),
    });
  });
});

describe('travel', () => {
  it('runs only the weather for a question about a trip, and keeps the day in a follow-up', async () => {
    const run = await network.ask('上海出差天气怎么样');
    expect(run.steps).toMatchObject([{ agent: 'weather', data: { location: 'Shanghai', source: 'sample' } }]);
    expect(run.answer).toContain('示例数据');
    await network.ask('那明天呢', { contextId: run.contextId });
    const { steps } = await network.ask('那广州呢', { contextId: run.contextId });
    expect(steps).toMatchObject([{ data: { location: 'Guangzhou', date: tomorrow } }]);
  });

  it("books, and gives the destination's weather", async () => {
    const { steps } = await network.ask('我明天从北京去上海出差，帮我订票并查一下当地天气');
    expect(Object.fromEntries(steps.map(({ agent, data }) => [agent, data]))).toMatchObject({
      ticket: { from: 'Beijing', to: 'Shanghai', date: tomorrow },
      weather: { location: 'Shanghai', date: tomorrow },
    });
  });

  it("is rejected with suggestions for a hotel, and with its agent's reason for a train that has gone", async () => {
    expect(await network.ask('Book a hotel')).toMatchObject({
      state: 'rejected',
      steps: [{ agent: 'ticket', state: 'rejected' }],
      error: { code: 'no_suitable_agent' },
      suggestions: expect.arrayContaining([expect.objectContaining({ skill: 'book_ticket' })]),
    });
    expect(await network.ask('Book a train from Beijing to Wuhan on 2020-01-01')).toMatchObject({
      state: 'rejected',
      error: { code: 'past_date' },
    });
  });

  it.each([
    ['weather', ['weather in Wuhan on Whitsun', 'no', 'tomorrow'], { location: 'Wuhan', date: tomorrow }],
    ['weather', ['weather on Whitsun', 'Wuhan', 'tomorrow'], { location: 'Wuhan', date: tomorrow }],
    [
      'trip',
      ['Plan something in Wuhan on Whitsun', 'tomorrow', 'chess'],
      { request: { activity: 'chess', date: tomorrow } },
    ],
    ['trip', ['Any advice for Wuhan?', 'chess tomorrow'], { request: { location: 'Wuhan', date: tomorrow } }],
  ])('%s does not fall back on today in %j', async (agent, [request, ...answers], data) => {
    let task = await network.send(agent, request!);
    for (const answer of answers) {
      expect(task.state).toBe('input-required');
      task = await network.send(agent, answer, { taskId: task.taskId });
    }
    expect(task).toMatchObject({ text: expect.stringContaining(tomorrow), data });
  });

  it('asks only for what is missing, and lets no model make it up', async () => {
    model.chat = () => ({ json: { from: 'Wuhan', date: tomorrow } });
    const { answer, taskId } = await network.ask('帮我订去广州的票');
    expect(answer).toBe('请告诉我出发地和出发日期。');
    expect(await network.ask('明天从深圳出发', { taskId })).toMatchObject({
      taskId,
      steps: [{ data: { from: 'Shenzhen', to: 'Guangzhou', date: tomorrow } }],
    });
  });

  it('lets the model read a place that the parser cannot, and books it only after a yes', async () => {
    model.chat = () => ({ json: { from: '北京' } });
    const { state, text, taskId } = await network.send('ticket', 'Book a train from the capital to Wuhan tomorrow', {
      skill: 'book_ticket',
    });
    expect([state, text]).toEqual(['input-required', expect.stringContaining('from Beijing to Wuhan')]);
    expect((await network.send('ticket', 'yes', { taskId })).data).toMatchObject({ from: 'Beijing', status: 'booked' });
  });

  it('takes a model\'s "unknown" for a missing value', async () => {
    model.chat = () => ({ json: { from: '未知', date: 'unknown', time: null, confirm: null } });
    const { text } = await network.send('ticket', '劳驾订去广州的票', { skill: 'book_ticket' });
    expect(text).toBe('请告诉我出发地和出发日期。');
  });

  it("advises in the model's words when it works, and by rule when it does not", async () => {
    expect((await network.ask('Is 2031-07-04 good for a museum in Wuhan?')).answer).toMatch(/Sample data.*\n.*indoors/);
    model.chat = () => 'Take a hat.';
    expect((await network.send('trip', 'hiking in Wuhan')).data).toMatchObject({
      recommendation: 'hiking: Take a hat.',
    });
  });

  it('serves POST /plan behind a token, and says what is wrong with a request', async () => {
    const { url } = network.app('trip');
    const body = { date: '2031-01-05', activity: '野餐', location: '北京' };
    expect(await network.json('/plan', { url, body })).toMatchObject({
      request: body,
      weather_info: { location: 'Beijing', date: body.date },
      recommendation: expect.stringMatching(/^野餐：/),
    });
    const statusOf = async (changes: object, token?: string) =>
      (await network.fetch('/plan', { url, token, body: { ...body, ...changes } })).status;
    expect(await statusOf({}, 'nonsense')).toBe(401);
    expect(await statusOf({ location: undefined })).toBe(400);
    expect(await statusOf({ date: '2031-02-30' })).toBe(422);
    expect(await statusOf({ location: 'Atlantis' })).toBe(422);
  });
});

describe('negotiation', () => {
  it('accepts a counter-offer within the limit, on one task of the contractor', async () => {
    const { data, contextId } = await network.send('requester', { task: 'a website', deadline: 3, maxDeadline: 7 });
    expect(data).toMatchObject({
      status: 'agreed',
      deadline: 7,
      rounds: [{ proposed: 3, countered: 7 }, { proposed: 7 }],
    });
    expect(await network.call('contractor', 'ListTasks', { contextId })).toMatchObject({ totalSize: 1 });
  });

  it.each([
    [['6 days', 'yes'], { status: 'agreed', deadline: 7 }],
    [['no'], { status: 'refused', reason: 'declined' }],
    [['4', 'hmm', '5 days', '6 days'], { status: 'refused', reason: 'too-many-rounds' }],
  ])('puts a counter-offer beyond the limit to the user, who answers %j', async (answers, data) => {
    let run = await network.ask('Negotiate with the contractor to paint the fence in 3 days, at most 5 days');
    for (const answer of answers) {
      expect(run).toMatchObject({ state: 'input-required', answer: expect.stringContaining('your limit is 5') });
      run = await network.ask(answer, { taskId: run.taskId });
    }
    expect(run).toMatchObject({ state: 'completed', steps: [{ agent: 'requester', data }] });
  });
});

describe('with the orchestrator stopped', () => {
  it('trip still reaches weather', async () => {
    await network.app('orchestrator').close();
    const { data } = await network.send('trip', { location: 'Chengdu', activity: 'cycling' });
    expect(data).toMatchObject({ weather_info: { location: 'Chengdu' } });
  });
});
