import type { Routing } from '../src/contract/routing.js';
import type { RoutableSkill } from '../src/contract/skill.js';

export const card = (skill: string, fields: Partial<RoutableSkill> = {}): RoutableSkill => ({
  agent: skill,
  skill,
  name: skill,
  description: '',
  tags: [],
  examples: [],
  effects: 'none',
  ...fields,
});

const trigonometry = (name: string, short: string, chinese: string) =>
  card(name, {
    description: `Computes the ${name} of an angle.`,
    tags: [short, chinese],
    examples: [
      `What is the ${name} of 2?`,
      `${short}(1.2)`,
      `Calculate the ${name} of 45 degrees`,
      `计算2的${chinese}值`,
    ],
  });

export const sine = trigonometry('sine', 'sin', '正弦');
export const cosine = trigonometry('cosine', 'cos', '余弦');
export const tangent = trigonometry('tangent', 'tan', '正切');

export const calculator = card('calculator', {
  description: 'Does arithmetic.',
  examples: ['3 * (4 + 1)', '8 / 2', 'Add 2 and 9', 'Multiply 4 by 3', '计算 3 + 4'],
});

export const weather = card('weather', {
  description: 'Gives the weather forecast for a city. 查询城市的天气预报。',
  tags: ['forecast', '天气'],
  examples: [
    'What is the weather in Chengdu?',
    'Will it rain in Wuhan tomorrow?',
    '成都明天天气怎么样',
    '查一下武汉的天气',
  ],
});

export const ticket = card('ticket', {
  description: 'Books a train ticket between two cities. 预订火车票。',
  tags: ['train', 'book', '订票', '火车票'],
  examples: [
    'Book a ticket from Wuhan to Nanjing',
    'I need a train ticket to Chengdu',
    '帮我订一张去成都的票',
    '订武汉到南京的火车票',
  ],
  effects: 'keyed',
});

export const skills = [sine, cosine, tangent, calculator, weather, ticket];

export const selectedBy = ({ selected }: Routing): string[] => selected.map(({ skill }) => skill);
export const offeredBy = ({ questions }: Routing): string[][] =>
  questions.map(({ options }) => options.map(({ skill }) => skill));
