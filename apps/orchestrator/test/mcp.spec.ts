import assert from 'node:assert';
import { once } from 'node:events';
import { Client, type ElicitResult, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Agent, Content, defineApp, reply, Skill, type TaskContext, TaskFailure } from 'rookery';
import { eventually, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import orchestrator from '../src/main.js';
import { toolName } from '../src/mcp/toolbox.js';

const Loaves = z.object({ loaves: z.int().min(1).describe('how many') });
const Bill = z.object({ price: z.number() });

@Agent({ name: 'bakery', description: 'Bakes bread' })
class Bakery {
  @Skill({
    id: 'quote',
    description: 'Gives the price of loaves of bread',
    input: Loaves,
    output: Bill,
    effects: 'none',
  })
  async quote(task: TaskContext<z.infer<typeof Loaves>>) {
    await task.progress('Counting');
    if (task.input.loaves > 99) throw new TaskFailure('The oven is too small');
    return reply(`That is ${task.input.loaves * 3}`, { price: task.input.loaves * 3 });
  }

  @Skill({ id: 'wrap', description: 'Wraps up whatever it is handed', examples: ['Wrap this parcel'], effects: 'none' })
  wrap(task: TaskContext) {
    return new Content(task.content.parts);
  }

  @Skill({ id: 'prove', description: 'Lets dough rise until it is stopped', effects: 'none' })
  async prove(task: TaskContext) {
    await task.progress('Rising');
    await once(task.signal, 'abort');
  }

  @Skill({ id: 'close', description: 'Shuts the shop', scopes: ['bakery:own'] })
  close() {
    return 'Closed';
  }
}

let network: TestNetwork;
let replicas: string[];
const clients: Client[] = [];

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, defineApp({ agents: [Bakery] })] });
  replicas = [network.url, (await network.addReplica(orchestrator)).url];
  const steps = [{ id: 'quote', skill: 'quote', input: { loaves: '${input.guests}' } }];
  const body = { inputs: { guests: { type: 'number' } }, steps, output: '${steps.quote.data.price}' };
  await network.json('/api/v1/workflows/party', { method: 'PUT', body });
  const route = { url: replicas[1], body: { text: 'party' } };
  await eventually(async () => assert.match(await (await network.fetch('/api/v1/route', route)).text(), /party/));
});

afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await network.close();
});

type Era = 'legacy' | 'modern';

/** The official client, behind a balancer that sends each request to another replica than the last. */
async function connect(
  era: Era,
  {
    sub = 'ann',
    scope = 'a2a',
    elicit,
  }: { sub?: string; scope?: string; elicit?: (question: string) => ElicitResult } = {},
) {
  const client = new Client(
    { name: 'test', version: '1.0.0' },
    {
      versionNegotiation: { mode: era === 'legacy' ? era : { pin: '2026-07-28' } },
      capabilities: elicit && { elicitation: { form: {} } },
    },
  );
  if (elicit) client.setRequestHandler('elicitation/create', ({ params }) => elicit(params.message));
  let turn = 0;
  const transport = new StreamableHTTPClientTransport(new URL('/mcp', network.url), {
    requestInit: { headers: { authorization: `Bearer ${await network.token({ sub, scope })}` } },
    fetch: (_url, init) => fetch(`${replicas[turn++ % 2]}/mcp`, init),
  });
  await client.connect(transport);
  clients.push(client);
  return client;
}

const runOf = ({ _meta }: { _meta?: Record<string, unknown> }) =>
  _meta?.['rookery/run'] as { taskId: string; state: string };
const wordsOf = ({ content }: { content: unknown }) => JSON.stringify(content);

async function statesOf(owner: string): Promise<string[]> {
  const { items } = await network.json<{ items: { state: string }[] }>(`/api/v1/tasks?owner=${owner}`);
  return items.map(({ state }) => state);
}

describe.each<Era>(['legacy', 'modern'])('a %s MCP client', (era) => {
  it('sees each skill and workflow that its scopes allow, with its schemas', async () => {
    const [user, owner] = await Promise.all([connect(era), connect(era, { scope: 'a2a bakery:own' })]);
    const { tools } = await user.listTools();
    expect(tools.map(({ name }) => name).sort()).toEqual([
      'answer_question',
      'ask',
      'bakery__prove',
      'bakery__quote',
      'bakery__wrap',
      'orchestrator__party',
    ]);
    expect(tools.find(({ name }) => name === 'bakery__quote')).toMatchObject({
      inputSchema: { properties: { loaves: { type: 'integer' } }, required: ['loaves'] },
      outputSchema: { properties: { price: { type: 'number' } } },
      annotations: { readOnlyHint: true },
    });
    await expect(user.callTool({ name: 'bakery__close', arguments: { text: 'now' } })).rejects.toThrow('no such tool');
    expect(wordsOf(await owner.callTool({ name: 'bakery__close' }))).toContain('Closed');
  });

  it('gets progress, text and data, from a run that is audited as MCP', async () => {
    const client = await connect(era);
    await client.listTools();
    const progress: unknown[] = [];
    const result = await client.callTool(
      { name: 'bakery__quote', arguments: { loaves: 2 } },
      { onprogress: ({ message }) => progress.push(message) },
    );
    expect(result).toMatchObject({
      structuredContent: { price: 6 },
      content: [{ text: 'That is 6' }, { text: '{"price":6}' }],
    });
    expect(progress).toContain('Counting');
    expect(await (await network.fetch(`/api/v1/audit?taskId=${runOf(result).taskId}`)).text()).toContain(
      '"binding":"mcp"',
    );
  });

  it('runs a workflow, routes plain words, and passes files both ways', async () => {
    const client = await connect(era);
    expect(await client.callTool({ name: 'orchestrator__party', arguments: { guests: 4 } })).toMatchObject({
      structuredContent: { result: 12 },
    });
    const files = [
      { raw: 'AAEC', mediaType: 'image/png' },
      { raw: 'aGk=', filename: 'a b.txt' },
    ];
    expect(
      (await client.callTool({ name: 'ask', arguments: { text: 'Wrap this parcel', files } })).content,
    ).toMatchObject([
      { text: 'Wrap this parcel' },
      { type: 'image', data: 'AAEC' },
      { type: 'resource', resource: { blob: 'aGk=' } },
    ]);
  });

  it.each([
    ['bakery__quote', { loaves: 'many' }, 'loaves'],
    ['bakery__quote', { loaves: 100 }, 'The oven is too small'],
    ['bakery__wrap', { text: ' ' }, 'text: is blank'],
    ['answer_question', { text: '2', taskId: 'none' }, 'not found'],
  ])('is told why %s failed for %j', async (name, args, reason) => {
    const result = await (await connect(era)).callTool({ name, arguments: args });
    expect([result.isError, wordsOf(result)]).toEqual([true, expect.stringContaining(reason)]);
  });

  it('answers its own question with a tool, when it shows no forms', async () => {
    const [ann, bob] = await Promise.all([connect(era), connect(era, { sub: 'bob' })]);
    const asked = await ann.callTool({ name: 'bakery__quote', arguments: {} });
    expect(wordsOf(asked)).toMatch(/how many.*answer_question/);
    const answer = { name: 'answer_question', arguments: { taskId: runOf(asked).taskId, text: '5' } };
    expect(wordsOf(await bob.callTool(answer))).toContain('not found');
    expect(await ann.callTool(answer)).toMatchObject({ structuredContent: { price: 15 } });
  });

  it("cancels one call and its agent's task, and leaves another of the same id alone", async () => {
    const sub = `canceler-${era}`;
    const rise = async () => {
      const [client, stop] = [await connect(era, { sub }), new AbortController()];
      await new Promise<void>((resolve, reject) => {
        const onprogress = ({ message }: { message?: string }) => message === 'Rising' && resolve();
        client
          .callTool({ name: 'bakery__prove', arguments: { text: 'dough' } }, { signal: stop.signal, onprogress })
          .catch(reject);
      });
      return stop;
    };
    const [first, second] = [await rise(), await rise()];
    first.abort();
    await eventually(async () => expect(await statesOf(sub)).toEqual(['working', 'working', 'canceled', 'canceled']));
    second.abort();
    await eventually(async () => expect(new Set(await statesOf(sub))).toEqual(new Set(['canceled'])));
  });
});

describe('a client that shows forms', () => {
  it('is asked within the call', async () => {
    const questions: string[] = [];
    const answers = ['0', '7'];
    const client = await connect('modern', {
      elicit: (question) => ({ action: 'accept', content: { answer: answers[questions.push(question) - 1]! } }),
    });
    expect(await client.callTool({ name: 'bakery__quote', arguments: {} })).toMatchObject({
      structuredContent: { price: 21 },
    });
    expect(questions).toEqual([expect.stringContaining('how many'), expect.stringContaining('how many')]);
  });

  it('cancels the task by declining', async () => {
    const client = await connect('modern', { sub: 'decliner', elicit: () => ({ action: 'decline' }) });
    expect(await client.callTool({ name: 'bakery__quote', arguments: {} })).toMatchObject({ isError: true });
    await eventually(async () => expect(await statesOf('decliner')).toEqual(['canceled', 'canceled']));
  });
});

it('refuses a page of another origin, a batch, and a body that is not JSON', async () => {
  const body = { jsonrpc: '2.0', id: 1, method: 'ping' };
  const statusWith = async (headers: object) =>
    (await network.fetch('/mcp', { body, headers: { accept: 'application/json, text/event-stream', ...headers } }))
      .status;
  expect(await statusWith({ origin: network.url })).toBe(200);
  expect(await statusWith({ origin: 'https://elsewhere.test' })).toBe(403);
  expect(await statusWith({ 'content-type': 'text/plain' })).toBe(415);
  expect((await network.fetch('/mcp', { body: [body] })).status).toBe(400);
});

it('gives every skill a name of its own that models accept', () => {
  const skills = [
    ['a', 'b.c'],
    ['a', 'b_c'],
    ['a', '_b'],
    ['a_', 'b'],
    ['a', '天气'],
    ['a', '天空'],
    ['a', 'x'.repeat(99)],
    ['a', 'x'.repeat(98)],
  ] as const;
  const names = skills.map(([agent, skill]) => toolName(agent, skill));
  expect(new Set(names).size).toBe(skills.length);
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
});
