import { Agent, defineApp, Skill, TaskFailure } from 'rookery';
import { eventually, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { conversationSchema, taskDetailSchema } from '#api';
import orchestrator from '../src/main.js';
import { requestIn } from '../src/runs/request-text.js';

const paidBy: string[] = [];
let ledgerIsDown = true;

@Agent({ name: 'clerk', description: 'Keeps the books' })
class Clerk {
  @Skill({ id: 'note', description: 'Takes a note', effects: 'none' })
  note(task) {
    task.audit('note.taken', { number: `N${task.text.length}X7` });
    return 'Noted';
  }

  @Skill({ id: 'quiz', description: 'Asks back', effects: 'none' })
  async quiz(task) {
    return `You said ${(await task.ask('Which colour?')).text}`;
  }

  @Skill({ id: 'pay', description: 'Pays and books', effects: 'keyed' })
  async pay(task) {
    await task.step('pay', () => paidBy.push(task.caller.subject) && 'secret receipt');
    await task.step('book', () => {
      if (ledgerIsDown) throw new TaskFailure('secret ledger', { code: 'ledger_down' });
    });
    return 'Paid';
  }

  @Skill({ id: 'order', description: 'Orders and waits', effects: 'keyed' })
  async order(task) {
    const shipped = await task.callback('shipped', { timeout: '1h' });
    await task.step('order', () => shipped.url, { undo: () => {} });
    await shipped.wait();
  }

  @Skill({ id: 'gamble', description: 'Is not safe to repeat' })
  gamble() {
    throw new TaskFailure('Lost');
  }
}

let network: TestNetwork;
const tokens: Record<string, string> = {};
const as = (who: string, path: string, body?: object) => network.json(`/api/v1/${path}`, { token: tokens[who], body });
const statusAs = async (who: string, path: string, body?: object) =>
  (await network.fetch(`/api/v1/${path}`, { token: tokens[who], body })).status;
const found = async (who: string, path: string) => (await as(who, path)).items.map((item) => item.taskId ?? item.id);
const reaches = (id: string, state: string) =>
  eventually(async () => (await as('admin', `tasks/${id}`)).state === state);

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, defineApp({ agents: [Clerk] })] });
  const people = { Ada: 'a2a', bob: 'a2a', eve: 'a2a', admin: 'admin', operator: 'operator', stranger: 'admin' };
  for (const [sub, scope] of Object.entries(people))
    tokens[sub] = await network.token({ sub, scope, tenant: sub === 'stranger' ? 'other' : 'acme' });
});
afterAll(() => network.close());

describe('conversations', () => {
  it("hold all that was said, and are nobody else's", async () => {
    const { taskId, contextId } = await as('eve', 'ask', { skill: 'quiz', text: 'Quiz "me"\nnow' });
    await as('eve', 'ask', { taskId, text: 'blue' });
    const other = await as('eve', 'ask', { skill: 'note', text: 'Elsewhere' });
    const second = await as('eve', 'ask', { skill: 'note', text: 'Later', contextId });
    await as('bob', 'ask', { skill: 'note', text: 'Same context, other user', contextId });

    const { title, runs } = conversationSchema.parse(await as('eve', `conversations/${contextId}`));
    expect(title).toBe('Quiz "me" now');
    expect(runs.map(({ request, answer }) => [request, answer])).toEqual([
      ['Quiz "me"\nnow', 'You said blue'],
      ['Later', 'Noted'],
    ]);
    expect(runs[0]!.turns[1]).toMatchObject({ question: [{ text: 'Which colour?' }], parts: [{ text: 'blue' }] });
    const { nextCursor } = await as('eve', `conversations/${contextId}?limit=1`);
    expect((await as('eve', `conversations/${contextId}?cursor=${nextCursor}`)).runs).toMatchObject([{ taskId }]);

    const page = await as('eve', 'conversations?limit=1');
    expect(page.items).toMatchObject([{ contextId, title, state: 'completed' }]);
    expect(await as('eve', `conversations?cursor=${page.nextCursor}`)).toMatchObject({
      items: [{ title: 'Elsewhere' }],
      nextCursor: null,
    });
    expect(await found('eve', 'runs')).toEqual([second.taskId, other.taskId, taskId]);
    expect(await statusAs('Ada', `conversations/${contextId}`)).toBe(404);
  });

  it('read a request from an entry that is cut off anywhere', () => {
    const text = 'a"\\\n\0é';
    const entry = JSON.stringify({ parts: [{ text }] });
    for (let length = 0; length <= entry.length; length++)
      expect(text.startsWith(requestIn(entry.slice(0, length)))).toBe(true);
    expect(requestIn(entry)).toBe(text);
  });
});

it('refuses to disable the orchestrator', async () => {
  const response = await network.fetch('/api/v1/agents/orchestrator', { method: 'PATCH', body: { enabled: false } });
  expect(response.status).toBe(409);
});

describe('search', () => {
  it('finds a run by id, words, skill or user, for those who may read them, until it is erased', async () => {
    const { taskId, traceId } = await as('Ada', 'ask', { skill: 'note', text: 'Buy Marzipan 去上海 \0' });
    await eventually(async () => (await found('admin', 'tasks?q=ada+note')).length > 0);
    for (const query of [
      `q=${taskId}`,
      'q=MARZIPAN+buy',
      'q=上海',
      'q=marzipan&calls=Clerk',
      'q=buy&calls=clerk/note&state=completed',
      `q=${traceId}&calls=note`,
    ]) {
      expect(await found('admin', `tasks?${query}`), query).toEqual([taskId]);
      expect(await found('Ada', `runs?${query}`), query).toEqual([taskId]);
      expect([...(await found('bob', `runs?${query}`)), ...(await found('stranger', `tasks?${query}`))]).toEqual([]);
    }
    for (const query of ['q=marzipan+nougat', 'q=marzipan&state=failed', 'q=%3F'])
      expect(await found('admin', `tasks?${query}`)).toEqual([]);
    expect((await as('admin', 'tasks?q=marzipan')).items).toMatchObject([
      { request: expect.stringContaining('Marzipan'), skills: ['clerk/note'] },
    ]);
    expect(await found('operator', 'tasks?q=marzipan')).toEqual([]);
    tokens.both = await network.token({ sub: 'both', scope: 'admin operator', tenant: 'other' });
    for (const within of ['', '&tenant=acme']) {
      expect(await found('both', `tasks?q=marzipan${within}`)).toEqual([]);
      expect(await found('both', `tasks?q=ada${within}`)).toEqual([taskId]);
    }
    expect((await as('operator', 'tasks?q=ada')).items.map(({ id, request }) => [id, request])).toEqual([
      [taskId, undefined],
    ]);
    expect((await as('admin', 'audit?q=n18x7')).items).toMatchObject([{ action: 'note.taken', subject: 'Ada' }]);

    await as('admin', 'erasures', { subject: 'Ada' });
    expect(await network.database.query('SELECT FROM rookery.run_index WHERE id = $1', [taskId])).toEqual([]);
  });
});

describe("an operator, with another user's task", () => {
  it('sees its structure and no content, and retries it once, as its owner', async () => {
    [ledgerIsDown, paidBy.length] = [true, 0];
    const steps = [
      { id: 'first', skill: 'note', input: 'secret note' },
      { id: 'second', skill: 'pay', needs: ['first'], input: 'secret' },
    ];
    await network.json('/api/v1/workflows/settle', { method: 'PUT', token: tokens.admin, body: { steps } });
    const {
      taskId,
      steps: [, paying],
    } = await as('bob', 'workflows/settle/runs', {});
    const childId = paying.attemptLog[0].taskId;

    const [run, child] = await Promise.all(
      [taskId, childId].map(async (id) => taskDetailSchema.parse(await as('operator', `tasks/${id}`))),
    );
    expect(JSON.stringify([run, child])).not.toContain('secret');
    expect(run).toMatchObject({
      error: { code: 'ledger_down' },
      withheld: expect.arrayContaining(['messages']),
      run: { steps: [{}, { needs: ['first'] }] },
    });
    const times = { startedAt: expect.any(String), endedAt: expect.any(String) };
    expect(child).toMatchObject({
      rootId: taskId,
      steps: [
        { key: 'pay', state: 'completed', ...times },
        { key: 'book', state: 'failed', error: { code: 'ledger_down' }, ...times },
      ],
    });
    expect((await as('admin', `tasks/${childId}`)).steps).toMatchObject([
      { value: 'secret receipt' },
      { error: { message: 'secret ledger' } },
    ]);

    ledgerIsDown = false;
    expect([
      await statusAs('stranger', `tasks/${taskId}/retry`, {}),
      await statusAs('operator', `tasks/${childId}/retry`, {}),
    ]).toEqual([404, 409]);
    const retry = await as('operator', `tasks/${taskId}/retry`, {});
    await reaches(retry.id, 'completed');
    expect((await as('operator', `tasks/${taskId}/retry`, {})).id).toBe(retry.id);
    expect(paidBy).toEqual(['bob']);
    expect((await as('bob', `runs/${taskId}`)).retriedBy).toBe(retry.id);
    const again = await as('bob', `runs/${retry.id}`);
    expect([again.retryOf, ...again.steps.map(({ inherited }) => inherited)]).toEqual([taskId, true, undefined]);
    expect((await as('admin', `audit?taskId=${taskId}&action=retry`)).items.at(-1)).toMatchObject({
      subject: 'operator',
      detail: { owner: 'bob' },
    });
  });

  it('retries one that was sent straight to an agent, unless that could repeat an effect', async () => {
    [ledgerIsDown, paidBy.length] = [true, 0];
    const { taskId } = await network.send('clerk', 'now', { skill: 'pay', token: tokens.bob });
    ledgerIsDown = false;
    const retries = await Promise.all([1, 2].map(() => as('operator', `tasks/${taskId}/retry`, {})));
    expect(retries[1].id).toBe(retries[0].id);
    await reaches(retries[0].id, 'completed');
    expect(paidBy).toEqual(['bob']);

    const unsafe = await network.send('clerk', 'now', { skill: 'gamble', token: tokens.bob });
    expect(await statusAs('operator', `tasks/${unsafe.taskId}/retry`, {})).toBe(409);
    expect(await statusAs('operator', `tasks/${unsafe.taskId}/retry`, { force: true })).toBe(200);
  });

  it('retries none of a client that is revoked, or of a user who is erased', async () => {
    [ledgerIsDown, paidBy.length] = [true, 0];
    const client = await as('admin', 'clients', { name: 'billing' });
    const failed: string[] = [];
    for (const sub of [client.id, 'gone']) {
      const token = (tokens[sub] = await network.token({ sub, tenant: 'acme' }));
      failed.push((await as(sub, 'ask', { skill: 'pay', text: 'now' })).taskId);
      failed.push((await network.send('clerk', 'now', { skill: 'pay', token })).taskId!);
    }
    await network.fetch(`/api/v1/clients/${client.id}`, { method: 'DELETE', token: tokens.admin });
    await as('admin', 'erasures', { subject: 'gone' });
    const statuses = await Promise.all(failed.map((id) => statusAs('operator', `tasks/${id}/retry`, { force: true })));
    expect(statuses).toEqual([409, 409, 404, 404]);
  });

  it("cancels it, and nobody sees its callback's secret", async () => {
    const { taskId } = await network.send('clerk', 'now', {
      skill: 'order',
      token: tokens.bob,
      returnImmediately: true,
    });
    const stepsOf = async () => (await as('admin', `tasks/${taskId}`)).steps;
    await expect
      .poll(stepsOf)
      .toMatchObject([
        { kind: 'callback', state: 'waiting' },
        { value: expect.stringMatching(/callbacks\/\[secret\]$/) },
      ]);
    expect(await as('operator', `tasks/${taskId}/cancel`, {})).toMatchObject({ state: 'canceled' });
    await expect
      .poll(stepsOf, { timeout: 15_000 })
      .toMatchObject([{ state: 'canceled' }, {}, { kind: 'undo', state: 'completed' }]);
    expect(await statusAs('operator', `tasks/${taskId}/cancel`, {})).toBe(409);
    expect((await as('admin', `audit?taskId=${taskId}&action=cancel`)).items).toMatchObject([{ subject: 'operator' }]);
  });
});
