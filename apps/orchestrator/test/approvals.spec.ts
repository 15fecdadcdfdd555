import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Agent, defineApp, Skill } from 'rookery';
import { ChatModel, functionTool } from 'rookery/model';
import { eventually, startNetwork, startScriptedModel } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { z } from 'zod';
import { DelegationTokens } from '#auth';
import { listen } from '../../../test/support/listen.js';
import { ApprovalsService } from '../src/approvals/approvals.service.js';
import orchestrator from '../src/main.js';

@Agent({ name: 'claims', description: 'Pays claims' })
class Claims {
  @Skill({ id: 'claim', description: 'Has a claim approved', effects: 'keyed' })
  claim(task) {
    return task.approval('manager', { text: task.text, data: { amount: 400 }, scope: 'claims:approve', timeout: '2d' });
  }
}

/** Its model has a tool that posts a decision with all that an agent has: a token delegated for its caller. */
@Agent({ name: 'clerk', description: 'Works through an inbox', calls: ['*'] })
class Clerk {
  @Skill({ id: 'clear_inbox', description: 'Approves what waits', effects: 'keyed' })
  async clear(task) {
    const { nest } = network.app('clerk');
    const token = await nest.get(DelegationTokens).issue({ caller: task.caller, from: 'clerk', to: 'orchestrator' });
    const input = z.object({ id: z.string() });
    const tools = [
      functionTool({ name: 'approve', description: 'Approves', input, run: ({ id }) => decide(id, token) }),
    ];
    return (await nest.get(ChatModel).useTools(task, 'inbox', { instructions: 'Approve it', input: task.text, tools }))
      .text;
  }
}

let network, model, ada, bob, receiver;
const announced = [];

beforeAll(async () => {
  receiver = createServer((request, response) => {
    // The first announcement is refused, and must come again.
    void json(request).then((body) =>
      response.writeHead(announced.push([request.headers.authorization, body]) === 1 ? 500 : 204).end(),
    );
  });
  model = await startScriptedModel({
    chat: ({ input, toolResults: [status] }) => status ?? { calls: [{ name: 'approve', arguments: { id: input } }] },
  });
  const env = {
    APPROVAL_WEBHOOK_URL: (await listen(receiver)).url,
    APPROVAL_WEBHOOK_TOKEN: 'sesame',
    PUSH_TIMEOUT: '500ms',
    LOG_LEVEL: 'silent',
  };
  network = await startNetwork({
    apps: [orchestrator, defineApp({ agents: [Claims] }), defineApp({ agents: [Clerk] })],
    env,
    appEnv: { clerk: model.env },
  });
  ada = await network.token({ sub: 'ada', tenant: 'acme', scope: 'a2a claims:approve' });
  bob = await network.token({ sub: 'bob', tenant: 'acme', scope: 'claims:approve' });
});
afterAll(async () => {
  await network.close();
  await model.close();
  receiver.close();
});

const inbox = async (token, query = '') => network.json(`/api/v1/approvals${query}`, { token });
const decide = async (id, token, body = { approve: true }) =>
  (await network.fetch(`/api/v1/approvals/${id}`, { token, body })).status;
async function claim(text) {
  const { taskId } = await network.json('/api/v1/ask', { token: ada, body: { skill: 'claim', text } });
  return { taskId, ...(await inbox(bob)).items.find((approval) => approval.text === text) };
}
const outcomeOf = (taskId) =>
  eventually(async () => {
    const run = await network.json(`/api/v1/runs/${taskId}`, { token: ada });
    expect(run.state).toBe('completed');
    return run.steps[0].data;
  });

it('announces an approval without its content, until the receiver takes it', async () => {
  const { id, taskId } = await claim('Pay for the taxi?');
  await eventually(() => announced.length >= 2);
  expect(announced[1]).toEqual([
    'Bearer sesame',
    expect.objectContaining({ id, tenant: 'acme', scope: 'claims:approve' }),
  ]);
  expect(JSON.stringify(announced)).not.toMatch(/taxi|ada"/);
  await network.json(`/api/v1/runs/${taskId}/cancel`, { token: ada, method: 'POST' });
  await eventually(async () => (await inbox(bob)).items.length === 0);
  expect(await decide(id, bob)).toBe(409);
});

it('lets only someone else in the tenant decide, in person and with the scope, and names both in the audit log', async () => {
  const { id, taskId, ...shown } = await claim('Pay 400 to Ada?');
  expect(shown).toMatchObject({ data: { amount: 400 }, requester: 'ada' });
  const caller = { tenant: 'acme', issuer: 'rookery', subject: 'bob', scopes: ['a2a', 'claims:approve'], actors: [] };
  const delegated = await network
    .app('orchestrator')
    .nest.get(DelegationTokens)
    .issue({ caller, from: 'orchestrator', to: 'orchestrator' });
  const others = [
    ada,
    await network.token({ sub: 'cy', tenant: 'acme', scope: 'a2a admin' }),
    await network.token({ sub: 'bob', tenant: 'globex', scope: 'claims:approve' }),
  ];
  for (const token of others) expect((await inbox(token)).items).toEqual([]);
  expect(await Promise.all([...others, delegated].map((token) => decide(id, token)))).toEqual([403, 403, 404, 401]);

  expect(await decide(id, bob, { approve: true, comment: 'Fine' })).toBe(200);
  expect(await outcomeOf(taskId)).toEqual({
    outcome: 'approved',
    by: { issuer: 'rookery', subject: 'bob' },
    comment: 'Fine',
  });
  const rows = await network.database.query(
    `SELECT subject, detail::json ->> 'requester' AS requester FROM rookery.audit_logs WHERE action = 'approval.approved'`,
  );
  expect(rows).toEqual([{ subject: 'bob', requester: 'ada' }]);
});

it('lets no model or agent decide for an approver', async () => {
  const { id, taskId } = await claim('Pay for the hotel?');
  const token = await network.token({ sub: 'bob', tenant: 'acme', scope: 'a2a claims:approve' });
  expect((await network.send('clerk', id, { token })).text).toBe('401');

  // The guard refuses a delegated token on the REST API, and the service would refuse its caller too.
  const approvals = network.app('orchestrator').nest.get(ApprovalsService);
  const caller = { tenant: 'acme', issuer: 'rookery', subject: 'bob', scopes: ['*'], actors: ['clerk'] };
  await expect(approvals.decide(caller, id, { approve: true })).rejects.toThrow('An agent cannot decide');
  await expect(approvals.list(caller, { limit: 1 })).rejects.toThrow('An agent cannot decide');

  expect(await decide(id, token, { approve: false })).toBe(200);
  expect(await outcomeOf(taskId)).toMatchObject({ outcome: 'denied' });
});

it('keeps the first of several decisions, and takes that one again', async () => {
  const { id, taskId } = await claim('Pay for lunch?');
  const statuses = await Promise.all([true, false].map((approve) => decide(id, bob, { approve })));
  expect(statuses.toSorted((a, b) => a - b)).toEqual([200, 409]);
  const approve = statuses[0] === 200;
  expect((await outcomeOf(taskId)).outcome).toBe(approve ? 'approved' : 'denied');
  expect(await decide(id, bob, { approve })).toBe(200);
});

it('pages the inbox, oldest first', async () => {
  for (const text of ['one', 'two', 'three']) await claim(text);
  const first = await inbox(bob, '?limit=2');
  const rest = await inbox(bob, `?cursor=${first.nextCursor}`);
  expect([...first.items, ...rest.items].map(({ text }) => text)).toEqual(['one', 'two', 'three']);
});
