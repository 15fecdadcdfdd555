import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Run } from '#api';
import calculator from '../apps/agents/calculator/src/main.js';
import sine from '../apps/agents/sine/src/main.js';
import tangent from '../apps/agents/tangent/src/main.js';
import trip from '../apps/agents/trip/src/main.js';
import weather from '../apps/agents/weather/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';

let network: TestNetwork;

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, calculator, sine, tangent, weather, trip] });
});
afterAll(() => network.close());

it.each([
  ['using radians, tangent of .3', 'The tangent of 0.3 is 0.309336'],
  ['sine of 30, assuming degrees', 'The sine of 30° is 0.5'],
  ['sqrt(2) to 3 decimal places', 'sqrt(2) ≈ 1.414 (to 3 decimal places)'],
  ['sine of 0.5 rounded to two places', 'is 0.48 (to 2 decimal places)'],
  ['计算 2/3，保留两位小数', '0.67（保留 2 位小数）'],
  ['What is 17 * 3 for my goddaughter?', '= 51'],
  ['My landlord wants 1200 * 12', '= 14400'],
  ['how hot is Wuhan this weekend', /Which day|Wuhan, /],
  ['北京庙会天气', '哪一天'],
  ['What can you do?', 'weather/get_weather'],
  ['help', 'weather/get_weather'],
  ['你能做什么', 'weather/get_weather'],
  ['What can the calculator do?', 'I add, subtract'],
])('answers %s', async (text, answer) => {
  expect((await network.ask(text)).answer).toMatch(answer);
});

it.each([
  ['sine of 0.5', 'No, I meant 30 degrees', 'The sine of 30° is 0.5'],
  ['0.5的正弦', '不对，我是说30度', '0.5'],
  ['weather in Wuhan', 'Why? Please explain', 'Wuhan, '],
  ['weather in Wuhan', 'That is wrong', 'Wuhan, '],
  ['weather in Wuhan', 'today', 'Wuhan, '],
])('after %s, answers %s', async (first, text, answer) => {
  const ask = (body: object) => network.json<Run>('/api/v1/ask', { body });
  const { contextId } = await ask({ text: first });
  expect(await ask({ text, contextId })).toMatchObject({ state: 'completed', answer: expect.stringContaining(answer) });
});
