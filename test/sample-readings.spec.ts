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
  ['round 2.567 to 1 decimal place', '2.567 ≈ 2.6 (to 1 decimal place)'],
  ['Please round off -2.565 to two decimals, thanks', '≈ -2.57 (to 2'],
  ['round 10 / 4 to the nearest integer', '10 / 4 ≈ 3 (to 0'],
  ['2.567 rounded to the nearest hundredth', '≈ 2.57'],
  ['sqrt(2), and round the result to 2 places', '≈ 1.41'],
  ['round sin(0.5) to 2 decimal places', 'is 0.48 (to 2'],
  ['sine of 80°, then round it to the nearest integer', 'is 1 (to 0'],
  ['把2.567四舍五入到一位小数', '2.6（保留 1 位小数）'],
  ['2.567保留整数', '≈ 3（'],
  ['What is 17 * 3 for my goddaughter?', '= 51'],
  ['My landlord wants 1200 * 12', '= 14400'],
  ['how hot is Wuhan this weekend', /Which day|Wuhan, /],
  ['weather in Beijing, Texas', 'I have no forecast for "Beijing, Texas"'],
  ['北京庙会天气', '哪一天'],
  ['What can you do?', 'weather/get_weather'],
  ['help', 'weather/get_weather'],
  ['你能做什么', 'weather/get_weather'],
  ['What can the calculator do?', 'I add, subtract'],
])('answers %s', async (text, answer) => {
  expect((await network.ask(text)).answer).toMatch(answer);
});

it.each([
  'round 2.567 to 1 decimal place, then multiply by 100',
  '100 * round 2.567 to 1 decimal place',
  'round up 2.51 to 1 decimal place',
  'round 2.51 up to 1 decimal place',
  'round 2.567',
])('does not take "%s" for a rounded result', async (text) => {
  expect((await network.send('calculator', text)).state).toBe('input-required');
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
