import { Agent, defineApp, Skill, type TaskContext } from 'rookery';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import sine from '../../agents/sine/src/main.js';
import orchestrator from '../src/main.js';
import { Api } from './api.js';
import { greenhouse } from './greenhouse.js';

@Agent({ name: 'library', description: 'Knows the shelves' })
class Library {
  @Skill({ id: 'reindex', description: 'Rebuilds the catalogue index', effects: 'none', hidden: true })
  reindex() {
    return 'Reindexed';
  }

  @Skill({ id: 'audit_shelves', description: 'Audits the shelves', effects: 'none', routable: false })
  audit() {
    return 'Audited';
  }

  @Skill({ id: 'recommend_novel', description: 'Recommends novels by genre and author', effects: 'none' })
  recommend(task: TaskContext) {
    return `Novel: ${task.text}`;
  }

  @Skill({ id: 'opening_hours', description: 'Gives the opening hours', effects: 'none', hidden: true, routable: true })
  hours() {
    return 'Nine to five';
  }
}

let network: TestNetwork;
let api: Api;

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, sine, greenhouse, defineApp({ agents: [Library] })] });
  api = new Api(network);
});
afterAll(() => network.close());

describe('a skill that is not routable', () => {
  it.each([
    ['reindex', 'Rebuild the catalogue index', 'Reindexed'],
    ['audit_shelves', 'Audit the shelves', 'Audited'],
  ])('%s is reached only by name, and never suggested', async (skill, text, answer) => {
    expect(JSON.stringify(await api.ask(text))).not.toContain(skill);
    expect((await network.send('library', text)).text).not.toBe(answer);
    expect(await api.ask({ skill, text })).toMatchObject({ answer });
  });

  it('is not the same as a hidden one', async () => {
    expect(await api.ask('What are the opening hours?')).toMatchObject({ answer: 'Nine to five' });
  });
});

describe('examples in the registry', () => {
  const change = (examples: unknown) => ({ method: 'PATCH', body: { examples } });

  it('are routed by at once, until they are cleared', async () => {
    const text = 'Any gripping whodunit lately?';
    await network.json('/api/v1/agents/library', change({ recommend_novel: ['A gripping whodunit, please'] }));
    expect(await api.ask(text)).toMatchObject({ answer: `Novel: ${text}` });
    await network.json('/api/v1/agents/library', change(null));
    expect(await api.ask(text)).toMatchObject({ state: 'rejected' });
  });

  it('are refused for a skill that the agent lacks', async () => {
    expect(await api.problem('agents/library', change({ novel: ['A whodunit'] }))).toMatchObject({
      status: 400,
      detail: 'examples: library has no skill "novel"',
    });
  });
});
