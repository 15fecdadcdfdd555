import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, Content, defineApp, Skill } from 'rookery';
import { ChatModel, functionTool } from 'rookery/model';
import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork, startScriptedModel } from 'rookery/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { UsageRepository } from '#persistence';
import payer from './payer-app.js';

const instructions = 'Answer.';
const act = vi.fn<() => string>(() => 'done');
const toolWith = (permission) =>
  functionTool({ name: 'act', description: 'Acts', input: z.object({}), run: act, ...permission });

@Agent({ name: 'talker', description: 'Talks', calls: ['spend'] })
class Talker {
  constructor(private readonly model: ChatModel) {}

  @Skill({ id: 'chat', description: 'Chats', effects: 'none' })
  chat(task) {
    return this.model.stream({
      instructions,
      input: task.text,
      files: task.content.files,
      history: true,
      maxTokens: 50,
    });
  }

  @Skill({ id: 'work', description: 'Uses a tool', effects: 'keyed' })
  work(task) {
    return this.model.streamTools(task, 'loop', { instructions, input: 'Act', tools: [toolWith(task.content.data)] });
  }

  @Skill({ id: 'tree', description: 'Has children', effects: 'none' })
  async tree(task) {
    await task.call('spend', 'One');
    await task.call('spend', 'Two');
    return (await this.model.step(task, 'own', { instructions, input: 'Three' })) ?? 'Without the model';
  }
}

let model, network, folder;
const api = (path, options) => network.json(`/api/v1/${path}`, options);
const budget = (body, name = 'cap') => api(`budgets/${name}`, { method: 'PUT', body });
const send = (skill, input, options) =>
  network.send(['pay', 'spend'].includes(skill) ? 'payer' : 'talker', input, { skill, ...options });
const codeOf = ({ task }) => task.status.message?.metadata?.error?.code;
const callsThen =
  (name, given = {}) =>
  ({ toolResults: [result] }) =>
    result ? `It said ${result}` : { calls: [{ name, arguments: given }] };

beforeAll(async () => {
  model = await startScriptedModel();
  folder = mkdtempSync(join(tmpdir(), 'rookery-models-'));
  const env = {
    ...model.env,
    MODEL_CONTEXT_TOKENS: '400',
    MODEL_PRICES: '{"scripted":{"input":1000,"output":2000}}',
    LOG_LEVEL: 'silent',
  };
  network = await startNetwork({
    apps: [orchestrator, payer, defineApp({ agents: [Talker] })],
    env,
    appEnv: { orchestrator: { MODEL_NAME: 'router' } },
  });
});
afterEach(async () => {
  act.mockClear();
  model.requests.length = 0;
  await network.database.query('DELETE FROM rookery.budgets; DELETE FROM rookery.model_usage');
});
afterAll(async () => {
  await network.close();
  await model.close();
  rmSync(folder, { recursive: true });
});

describe('a prompt', () => {
  it('has as much of the conversation as fits', async () => {
    model.chat = ({ body }) => `Heard ${body.messages.at(-1).content.slice(0, 5)}`;
    const { contextId } = await send('chat', 'long '.repeat(300));
    await send('chat', 'short', { contextId });
    await send('chat', 'again', { contextId });
    expect(model.requests.at(-1).body.messages.map(({ content }) => content)).toEqual([
      instructions,
      'short',
      'Heard short',
      'again',
    ]);
  });

  it('has the bytes of a stored file', async () => {
    model.chat = () => 'A picture';
    const headers = { authorization: `Bearer ${await network.token()}`, 'content-type': 'image/png' };
    const { url } = await (
      await fetch(`${network.url}/api/v1/files?filename=a.png`, { method: 'POST', headers, body: 'pixels' })
    ).json();
    await send('chat', new Content([{ url, mediaType: 'image/png' }]));
    expect(JSON.stringify(model.requests[0].body)).toContain(`data:image/png;base64,${btoa('pixels')}`);
  });

  it('refuses a file that no model reads', async () => {
    const reply = await send('chat', new Content([{ raw: 'AAAA', mediaType: 'application/zip', filename: 'a.zip' }]));
    expect(codeOf(reply)).toBe('unsupported_file');
  });
});

describe('a tool', () => {
  it('that throws tells the model, and its call shows as progress', async () => {
    model.chat = callsThen('act');
    act.mockRejectedValueOnce(new Error('No stock'));
    const { text, taskId } = await send('work', {});
    expect(text).toBe('It said Error: No stock');
    expect(JSON.stringify((await network.call('talker', 'GetTask', { id: taskId })).history)).toContain('Using act');
  });

  it.each([
    ['yes', 1],
    ['no', 0],
  ])("waits for the caller's %s", async (answer, times) => {
    model.chat = callsThen('act');
    const { state, taskId } = await send('work', { confirm: true });
    expect([state, act.mock.calls.length]).toEqual(['input-required', 0]);
    expect((await send('work', answer, { taskId })).state).toBe('completed');
    expect([act.mock.calls.length, model.requests.length]).toEqual([times, 2]);
  });

  it("waits for someone else's approval", async () => {
    model.chat = callsThen('act');
    const { state, taskId } = await send('work', { approval: { scope: 'acts:approve' } });
    expect([state, act.mock.calls.length]).toEqual(['auth-required', 0]);
    const token = await network.token({ sub: 'boss', scope: ['a2a', 'acts:approve'] });
    const [{ id }] = (await api('approvals', { token })).items;
    await network.fetch(`/api/v1/approvals/${id}`, { token, body: { approve: true } });
    await eventually(async () => (await network.getTask('talker', taskId)).text === 'It said done');
    expect([act.mock.calls.length, model.requests.length]).toEqual([1, 2]);
  });
});

describe('an AI SDK loop', () => {
  it('asks for approval, and tells apart calls to which the server gave one id', async () => {
    model.chat = ({ toolResults }) =>
      toolResults.length < 2
        ? { calls: [{ name: 'pay', arguments: { amount: toolResults.length } }] }
        : toolResults.join(', ');
    const ledger = join(folder, 'approved');
    const { state, taskId } = await send('pay', { url: model.url, ledger, needsApproval: true });
    expect([state, (await send('pay', 'yes', { taskId })).state]).toEqual(['input-required', 'input-required']);
    expect((await send('pay', 'yes', { taskId })).text).toBe('paid 0, paid 1');
    expect([new Set(readFileSync(ledger, 'utf8').trim().split('\n')).size, model.requests.length]).toEqual([2, 3]);
    expect(await api(`usage?taskId=${taskId}`)).toMatchObject({ calls: 3 });
  });

  it.each([{ status: 400 }, { chunks: ['Half an'], finish: null }])(
    'fails its task when the model gives %j',
    async (reply) => {
      model.chat = () => reply;
      expect(codeOf(await send('pay', { url: model.url }))).toBe('model_failed');
    },
  );
});

describe('usage', () => {
  const tree = () => api('ask', { body: { text: 'Go', skill: 'tree' } });

  it('adds up over the children of a run, with its cost', async () => {
    model.chat = () => 'Fine';
    const { usage, taskId } = await tree();
    expect(usage).toEqual({ inputTokens: 30, outputTokens: 15, cost: 0.06 });
    expect((await api(`usage?by=agent&runId=${taskId}`)).items).toMatchObject([
      { key: 'payer', calls: 2 },
      { key: 'talker', calls: 1 },
    ]);
    const stranger = await network.token({ sub: 'eve', tenant: 'other', scope: ['admin'] });
    expect(await api('usage', { token: stranger })).toMatchObject({ calls: 0, items: [] });
  });

  it("counts the router's calls, which stop at a budget in money if they have no price", async () => {
    model.chat = () => ({ json: {} });
    const route = () => api('route', { body: { text: 'Something of no kind' } });
    await route();
    expect((await api('usage')).items).toMatchObject([{ key: 'router', calls: 1, unpricedCalls: 1 }]);
    await budget({ cost: 100, per: 'day' });
    await route();
    expect(model.requests).toHaveLength(1);
  });

  it("keeps the vendor's reason with the step", async () => {
    model.chat = ({ input }) => (input === 'Three' ? { status: 400, message: 'Too spicy' } : 'Fine');
    expect((await tree()).answer).toBe('Without the model');
    expect(
      await network.database.query(
        `SELECT FROM rookery.task_events WHERE type = 'step-failed' AND body LIKE '%Too spicy%'`,
      ),
    ).toHaveLength(1);
  });

  it('is deleted when it is old, except that of the current month', async () => {
    model.chat = () => 'Fine';
    await send('spend', 'Go');
    await network.database.query(`UPDATE rookery.model_usage SET at = now() - interval '40 days'`);
    await send('spend', 'Go');
    const usage = new UsageRepository(network.database);
    expect(await usage.deleteBefore(new Date(0), 10)).toBe(0);
    expect(await usage.deleteBefore(new Date(), 10)).toBe(1);
    expect(await api('usage')).toMatchObject({ calls: 1 });
  });

  it('forgets who an erased user was', async () => {
    model.chat = () => 'Fine';
    await send('spend', 'Go', { token: await network.token({ sub: 'leaver', scope: ['a2a'] }) });
    await api('erasures', { body: { subject: 'leaver' } });
    expect((await api('usage?by=subject')).items).toMatchObject([{ key: '', calls: 1 }]);
  });
});

describe('a budget', () => {
  it('counts what came before it, and is neither passed nor wasted by parallel calls', async () => {
    model.chat = () => 'Fine';
    await send('spend', 'Go');
    expect(await budget({ tokens: 400, per: 'day' })).toMatchObject({ spent: 15 });
    const replies = await Promise.all(Array.from({ length: 30 }, () => send('spend', 'Go')));
    const { spent } = await api('budgets/cap');
    expect(spent).toBe(15 * model.requests.length);
    expect(400 - spent).toBeGreaterThanOrEqual(0);
    expect(400 - spent).toBeLessThan(120);
    expect(new Set(replies.map(codeOf))).toEqual(new Set([undefined, 'budget_exceeded']));
    expect(model.requests.at(-1).body.max_tokens).toBeLessThan(100);
  });

  it('covers only its user and agent, also in calls that name no task', async () => {
    model.chat = () => 'Fine';
    await budget({ cost: 0, per: 'month', subject: 'ada', agent: 'talker' });
    const token = await network.token({ sub: 'ada', scope: ['a2a'] });
    const replies = [
      await send('chat', 'Hi', { token }),
      await send('spend', 'Hi', { token }),
      await send('chat', 'Hi'),
    ];
    expect(replies.map(codeOf)).toEqual(['budget_exceeded', undefined, undefined]);
  });

  it('for a run spans its children, and begins anew with the next', async () => {
    model.chat = () => 'Fine';
    await budget({ tokens: 135, per: 'run' });
    for (const _ of [1, 2]) {
      const { error, usage } = await api('ask', { body: { text: 'Go', skill: 'tree' } });
      expect([error.code, usage.inputTokens]).toEqual(['budget_exceeded', 20]);
    }
  });

  it.each([{ per: 'day' }, { tokens: 1, cost: 1, per: 'day' }, { tokens: -1, per: 'day' }, { tokens: 1, per: 'week' }])(
    'cannot be %j',
    async (body) => {
      expect((await network.fetch('/api/v1/budgets/bad', { method: 'PUT', body })).status).toBe(400);
    },
  );
});
