import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type ModelScript,
  type ScriptedModel,
  startNetwork,
  startScriptedModel,
  type TestNetwork,
} from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { SourcedAnswer } from '#documents';
import receptionist from '../apps/agents/receptionist/src/main.js';
import salesAdvisor from '../apps/agents/sales-advisor/src/main.js';
import techExpert from '../apps/agents/tech-expert/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';

type Served = SourcedAnswer & { consulted: string[] };
const BOTH = ['tech-expert', 'sales-advisor'];

let network: TestNetwork;

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, receptionist, techExpert, salesAdvisor] });
});
afterAll(() => network.close());

describe('with no model', () => {
  it.each([
    ['你们的API如何调用？', 'api.zh.md › 调用API（示例文档）'],
    ['企业版的价格是多少？', '企业版每月 999 美元'],
    ['如何集成到我的Python项目中？', 'from larkspur import Client'],
    ['How much is the enterprise plan?', 'pricing.md › Enterprise plan (sample document)'],
  ])('the orchestrator gets an answer to %s', async (question, expected) => {
    expect(await network.ask(question)).toMatchObject({
      state: 'completed',
      answer: expect.stringContaining(expected),
    });
  });

  it.each([
    ['How do I call your API?', ['tech-expert'], ['Calling the API']],
    ['Hi! We are 50 people. What would Enterprise cost us?', ['sales-advisor'], ['Enterprise plan']],
    ['How do I call the API and how much does Enterprise cost?', BOTH, ['Calling the API', 'Enterprise plan']],
    ['企业版的价格和API调用方法', BOTH, ['调用API', '企业版']],
    ['What is the price of bitcoin?', BOTH, []],
    ['你们老板是谁', BOTH, []],
  ])('for %s the receptionist consults %j', async (question, consulted, sections) => {
    const { data, text } = await network.send<Served>('receptionist', question);
    expect(data).toMatchObject({ consulted, found: sections.length > 0 });
    expect(data.sources.map(({ section }) => section)).toEqual(sections);
    expect(/don't know|不知道/.test(text)).toBe(sections.length === 0);
  });
});

it('answers data in the language of its question', async () => {
  expect((await network.send('receptionist', { question: '可以开发票吗' })).text).toContain('来源：');
});

describe('with a model', () => {
  const question = 'What do I pay for Enterprise, and how do I connect from Python?';
  const calls = [
    { name: 'tech-expert_answer', arguments: { question: 'Python SDK' } },
    { name: 'sales-advisor_answer', arguments: { question: 'Enterprise price' } },
  ];
  let model: ScriptedModel;
  let url: string;
  const serve = (chat: NonNullable<ModelScript['chat']>) => {
    model.chat = chat;
    return network.send<Served>('receptionist', question, { url });
  };

  beforeAll(async () => {
    model = await startScriptedModel();
    ({ url } = await network.addReplica(receptionist, model.env));
  });
  afterAll(() => model.close());

  it('the experts are its tools, and their sources stay with the answer', async () => {
    const { text, data } = await serve(({ toolResults }) =>
      toolResults.length > 0 ? 'Use the SDK; it is $999.' : { calls },
    );
    expect(data.consulted).toEqual(BOTH);
    expect(text).toMatch(/^Use the SDK; it is \$999\.[^]+sdks\.md[^]+pricing\.md/);
  });

  it.each<[string, NonNullable<ModelScript['chat']>]>([
    ['is down', () => ({ status: 503 })],
    ['asks nobody', () => 'It is free.'],
    ['changes a figure', ({ toolResults }) => (toolResults.length > 0 ? 'It is free, or $5.' : { calls })],
    ['never stops calling', () => ({ calls })],
  ])("the experts' own words are given when it %s", async (_fault, chat) => {
    const { text } = await serve(chat);
    expect(text.match(/costs \$999 a month|from larkspur import/g)).toHaveLength(2);
    expect(text).not.toContain('It is free');
  });

  it("an expert words an answer from its operator's folder, or admits that the passage has none", async () => {
    const folder = await mkdtemp(join(tmpdir(), 'rookery-knowledge-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, 'Shipping.TXT'), 'Shipping takes 3 days.\r\n');
    const expert = await network.addReplica(salesAdvisor, { ...model.env, SALES_KNOWLEDGE_FOLDER: folder });
    const ask = (answer: string) => {
      model.chat = () => answer;
      return network.send<SourcedAnswer>('sales-advisor', { question: 'What about shipping?' }, { url: expert.url });
    };
    expect((await ask('About 3 days [1].')).text).toMatch(/^About 3 days \[1\]\.[^]+\[1\] Shipping\.TXT$/);
    expect((await ask('About 2 days [1].')).data.answer).toBe('Shipping takes 3 days. [1]');
    expect((await ask('未知')).data).toMatchObject({ found: false, sources: [] });
  });
});
