import { tmpdir } from 'node:os';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Controller, Post, Req } from '@nestjs/common';
import { Agent, defineApp, LocalAgents, RequireScopes, Skill } from 'rookery';
import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { Invocation, run } from '../apps/cli/test/cli.js';

@Agent({ name: 'waiter', description: 'Waits' })
class Waiter {
  @Skill({ id: 'nap', description: 'Sleeps for an hour', effects: 'none' })
  nap(task) {
    return task.sleep('nap', '1h');
  }

  @Skill({ id: 'seek', description: 'Seeks approval', effects: 'none' })
  async seek(task) {
    return (await task.approval('boss', { text: task.text, scope: 'go' })).outcome;
  }
}

@Controller('naps')
class NapsController {
  constructor(private readonly agents: LocalAgents) {}

  @Post()
  @RequireScopes('a2a')
  nap(@Req() request) {
    return this.agents.run(request, { agent: 'waiter', skill: 'nap', input: 'Now' });
  }
}

let network;
beforeAll(async () => {
  network = await startNetwork({
    apps: [orchestrator, defineApp({ agents: [Waiter], controllers: [NapsController] })],
  });
});
afterAll(() => network.close());

it('has `rookery ask` let go of a run that waits, and `tasks watch` follow it to its end', async () => {
  const env = { ROOKERY_URL: network.url, ROOKERY_TOKEN: await network.token() };
  const { code, stdout, stderr } = await run(tmpdir(), ['ask', '--skill', 'seek', 'Go?'], { env });
  expect([code, stdout]).toEqual([6, '']);

  const watching = new Invocation(tmpdir(), /rookery (tasks watch \S+)/.exec(stderr)[1].split(' '), env);
  const token = await network.token({ sub: 'boss', scope: 'go' });
  const { items } = await network.json('/api/v1/approvals', { token });
  await network.json(`/api/v1/approvals/${items[0].id}`, { token, body: { approve: true } });
  expect(await watching.outcome).toMatchObject({ code: 0, stdout: 'approved\n' });
});

it('tells an MCP client that a task goes on, and asks it for no answer', async () => {
  const client = new Client({ name: 'test', version: '1.0.0' });
  const requestInit = { headers: { authorization: `Bearer ${await network.token()}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', network.url), { requestInit }));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  for (const skill of ['nap', 'seek']) {
    const { name } = tools.find(({ name }) => name.endsWith(skill));
    const { isError, content } = await client.callTool({ name, arguments: { text: 'Go?' } });
    expect([isError, content.at(-1).text]).toEqual([true, expect.stringContaining('goes on by itself')]);
  }
});

it("answers 202 from an app's own route", async () => {
  const response = await network.fetch('/naps', { url: network.app('waiter').url, body: {} });
  expect([response.status, await response.json()]).toMatchObject([
    202,
    { taskId: expect.any(String), waitingFor: [{ kind: 'sleep' }] },
  ]);
});

it('lets the CLI schedule a run, and someone else deny its approval', async () => {
  const as = async (claims, args) =>
    run(tmpdir(), args, { env: { ROOKERY_URL: network.url, ROOKERY_TOKEN: await network.token(claims) } });
  const boss = { sub: 'boss', scope: 'go' };
  const save = ['schedules', 'save', 'often', '--cron', '* * * * * *', '--skill', 'seek', '--text', 'On time?'];
  expect(await as({}, save)).toMatchObject({ code: 0 });
  const token = await network.token(boss);
  const inbox = async () => (await network.json('/api/v1/approvals', { token })).items;
  const { id } = await eventually(async () => (await inbox()).find(({ text }) => text === 'On time?') ?? false);

  const [paused, listed] = await Promise.all([as({}, ['schedules', 'pause', 'often']), as(boss, ['approvals'])]);
  expect([paused.code, listed.stdout]).toEqual([0, expect.stringContaining(id)]);
  expect(await as(boss, ['approvals', 'deny', id, '--comment', 'No'])).toMatchObject({ code: 0 });
  await eventually(async () => {
    const { taskId } = (await network.json('/api/v1/schedules/often')).history.at(-1);
    expect(JSON.stringify(await network.json(`/api/v1/runs/${taskId}`))).toContain('denied');
  });
});
