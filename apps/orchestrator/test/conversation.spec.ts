import { Agent, defineApp, Skill, type TaskContext, TaskRejection } from 'rookery';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import echo from '../../agents/echo/src/main.js';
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

  @Skill({ id: 'reserve_room', description: 'Reserves a room', effects: 'keyed', routable: false })
  reserve() {
    throw new TaskRejection('That day is past', { code: 'past_date' });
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

describe('small talk', () => {
  it.each(['What can you do?', 'help', 'Which agents are there?', '你能做什么', 'what sort of things can you do'])(
    '%s lists the skills that the caller may use',
    async (text) => {
      const run = await api.ask(text, { token: await network.token({ sub: 'visitor' }) });
      expect(run).toMatchObject({ state: 'completed', steps: [], routing: { smallTalk: 'capabilities' } });
      expect(run.answer).toContain('sine/compute_sine');
      expect(run.answer).not.toMatch(/water_plants|reindex|audit_shelves/);
    },
  );

  it.each([
    ['Hello!', 'Hello'],
    ['thanks so much', 'welcome'],
    ['谢谢您', '不客气'],
  ])('%s gets a plain reply, also over A2A', async (text, answer) => {
    expect(await api.ask(text)).toMatchObject({ state: 'completed', answer: expect.stringContaining(answer) });
    expect((await network.send('orchestrator', text)).text).toContain(answer);
  });

  it('neither lists nor suggests an agent that is down, or a workflow that needs it', async () => {
    const steps = [{ id: 'say', skill: 'echo/echo' }];
    await network.json('/api/v1/workflows/parrot', { method: 'PUT', body: { steps } });
    const told = async () => (await api.ask('What can you do?')).answer + (await api.ask('Order me a pizza')).answer;
    const replica = await network.addReplica(echo);
    expect(await told()).toMatch(/echo\/echo[^]*parrot[^]*\(echo\)/);
    await replica.close();
    expect(await told()).not.toMatch(/echo|parrot/);
    expect(await told()).toContain('sine/compute_sine');
  });

  it('does not swallow a request beside it', async () => {
    expect(await api.ask('Hello, help me with the sine of 0, thanks')).toMatchObject({ steps: [{ agent: 'sine' }] });
    expect(await api.ask('Hello, order me a pizza')).toMatchObject({ state: 'rejected' });
  });
});

describe('a conversation', () => {
  it.each([{}, { agent: 'greenhouse' }])(
    'stays with its agent for a remark or a correction, given %o',
    async (named) => {
      const { contextId } = await api.ask('What is the soil humidity?');
      await api.ask({ text: 'Thanks', contextId });
      for (const text of ['Why? Please explain', 'No, I meant the other one', '为什么']) {
        const run = await api.ask({ text, contextId, ...named });
        expect(run).toMatchObject({ state: 'completed', steps: [{ skill: 'measure_humidity' }] });
      }
    },
  );

  it('moves on when a request clearly belongs elsewhere', async () => {
    const { contextId } = await api.ask('What is the soil humidity?');
    expect(await api.ask({ text: 'sine of 0', contextId })).toMatchObject({ steps: [{ agent: 'sine' }] });
  });

  it('repeats no effect unasked', async () => {
    const { taskId, contextId } = await api.ask('Water the roses');
    await api.ask({ taskId, text: 'yes' });
    expect(await api.ask({ text: 'Why? Please explain', contextId })).toMatchObject({ state: 'input-required' });
  });
});

it('asks about a long request that a card without examples may fit', async () => {
  const text =
    'My aunt is flying to Lisbon on a very long overnight trip and has read her favourite author, so what could she take along';
  const asked = await api.ask(text);
  expect(asked).toMatchObject({ state: 'input-required', answer: expect.stringContaining('recommend_novel') });
  expect(await api.ask({ taskId: asked.taskId, text: 'yes' })).toMatchObject({ answer: `Novel: ${text}` });
});

describe("an agent's refusal", () => {
  const refusal = { state: 'rejected', answer: 'That day is past', error: { code: 'past_date' } };
  const runAfter = async (skill: string) => {
    const steps = [
      { id: 'first', skill, input: 'the roses' },
      { id: 'second', skill: 'reserve_room', needs: ['first'], input: 'yesterday' },
    ];
    await network.json('/api/v1/workflows/visit', { method: 'PUT', body: { steps } });
    return api.ask({ skill: 'visit', text: 'go' });
  };

  it('is not a failed run', async () => {
    expect(await api.ask({ skill: 'reserve_room', text: 'yesterday' })).toMatchObject(refusal);
    expect(await runAfter('measure_humidity')).toMatchObject(refusal);
  });

  it('fails a workflow in which a step has acted', async () => {
    expect(await runAfter('water_plants')).toMatchObject({ state: 'failed', error: { code: 'past_date' } });
  });
});
