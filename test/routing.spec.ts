import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import type { App } from '#a2a';
import { type RoutableSkill, Router } from '#routing';
import { REQUESTS } from './routing-requests.js';

const NEVER_DEPLOYED = ['probe', 'conformance'];

async function skillsOfApp(folder: string): Promise<RoutableSkill[]> {
  const { default: app } = (await import(`../apps/agents/${folder}/src/main.ts`)) as { default: App };
  return app.agents.flatMap((agent) =>
    agent.skills.map(({ id, name = id, description, tags = [], examples = [], effects }) => {
      return {
        agent: agent.name,
        agentDescription: agent.description,
        skill: id,
        name,
        description,
        tags,
        examples,
        effects,
      };
    }),
  );
}

function skillOfWorkflow(file: string): RoutableSkill {
  const name = file.replace('.yaml', '');
  const card = parse(readFileSync(`apps/agents/editor/workflows/${file}`, 'utf8')) as Pick<
    RoutableSkill,
    'description' | 'tags' | 'examples'
  >;
  return { ...card, agent: 'orchestrator', skill: name, name, effects: 'none' };
}

const apps = readdirSync('apps/agents').filter((folder) => !NEVER_DEPLOYED.includes(folder));
const skills = [
  ...(await Promise.all(apps.map(skillsOfApp))).flat(),
  ...readdirSync('apps/agents/editor/workflows').map(skillOfWorkflow),
];
const router = new Router();

describe("the shipped agents' cards", () => {
  const cases = Object.entries(REQUESTS).flatMap(([expected, texts]) => texts.map((text) => [text, expected]));

  it.each(cases)('route "%s" to [%s], unasked', async (text, expected) => {
    const { selected, questions } = await router.route(text, { skills });
    expect({ selected: selected.map(({ skill }) => skill).join(' '), questions }).toEqual({
      selected: expected,
      questions: [],
    });
  });

  it.each([
    'book a train from Beijing to Wuhan tomorrow, price under 200',
    'book a train from Beijing to Wuhan tomorrow, and keep the cost below ¥200',
    '订明天北京到武汉的火车票，价格不超过200元',
  ])('keep the terms of "%s" with the booking', async (text) => {
    const { selected, questions } = await router.route(text, { skills });
    expect([...selected, ...questions.flatMap(({ options }) => options)]).toMatchObject([
      { skill: 'book_ticket', text },
    ]);
  });

  it('have none of these requests among their examples', () => {
    const examples = new Set(skills.flatMap((skill) => skill.examples));
    expect(cases.filter(([text]) => examples.has(text!))).toEqual([]);
  });

  it.each(['How much is a train ticket from Beijing to Shanghai tomorrow?', '明天北京到上海的火车票多少钱'])(
    'book nothing unasked for "%s"',
    async (text) => {
      const { selected } = await router.route(text, { skills });
      expect(selected.map(({ skill }) => skill)).not.toContain('book_ticket');
    },
  );
});
