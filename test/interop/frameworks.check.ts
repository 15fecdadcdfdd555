/** The agents in examples/python/frameworks. `.ci/checks/75-frameworks` installs what they need. */
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { defineApp } from '#a2a';
import { Agent, Skill, type TaskContext } from '#agent';
import type { Agent as Listed, Run } from '#api';
import { freePorts } from '#local';
import { startNetwork, type TestNetwork } from '#testing';
import orchestrator from '../../apps/orchestrator/src/main.js';

const FRAMEWORKS = ['adk', 'strands', 'fasta2a', 'agent_framework', 'python_a2a'];
const NO_TELEMETRY = { OTEL_SDK_DISABLED: 'true', DO_NOT_TRACK: '1' };

@Agent({ name: 'parrot', description: 'Repeats' })
class Parrot {
  @Skill({ id: 'repeat', description: 'Repeats what it hears', effects: 'none' })
  repeat(task: TaskContext) {
    return `You said: ${task.text}`;
  }
}

const python = (framework: string) => join(process.env.FRAMEWORK_ENVIRONMENTS!, framework, 'bin/python');
const script = (name: string) => `examples/python/frameworks/${name}.py`;

let network: TestNetwork;
const servers: ChildProcess[] = [];
const joined: Listed[] = [];

beforeAll(async () => {
  const ports = await freePorts(FRAMEWORKS.length);
  for (const [index, framework] of FRAMEWORKS.entries()) {
    const args = [script(`${framework}_agent`), String(ports[index])];
    const env = { ...process.env, ...NO_TELEMETRY };
    servers.push(spawn(python(framework), args, { env, stdio: ['ignore', 'ignore', 'inherit'] }));
  }
  for (const port of ports)
    await vi.waitFor(() => fetch(`http://127.0.0.1:${port}`), { timeout: 150_000, interval: 250 });
  network = await startNetwork({ apps: [orchestrator, defineApp({ name: 'parrot', agents: [Parrot] })] });
  for (const port of ports)
    joined.push(await network.json('/api/v1/agents', { body: { url: `http://127.0.0.1:${port}` } }));
}, 200_000);

afterAll(async () => {
  for (const server of servers) server.kill();
  await network?.close();
});

const ask = (body: object) => network.json<Run>('/api/v1/ask', { body });
const outcome = ({ state, answer }: Run) => `${state}: ${answer}`;

it('lets each join by its URL alone', () => {
  expect(joined.map(({ name, health, instances }) => [name, health, instances[0]!.protocol])).toEqual([
    ['refunds', 'healthy', '1.0'],
    ['poet', 'healthy', '0.3'],
    ['comedian', 'healthy', '1.0'],
    ['food-agent', 'healthy', '1.0'],
    ['tide-agent', 'healthy', 'python-a2a'],
  ]);
});

const REQUESTS = [
  ['refunds', 'List the money paid back to customers', 'Refunded so far: nothing'],
  ['poet', 'Write a poem', 'Rooks wheel over the elms'],
  ['comedian', 'Tell me a joke', 'A rook walks into a crowbar'],
  ['food-agent', 'Suggest a recipe for dinner', 'Try a walnut risotto'],
  ['tide-agent', 'Get the time of high tide in Whitby', 'High tide in Whitby is at noon'],
];

it.each(REQUESTS)('routes a request to %s, and gives its answer over REST and A2A', async (_, text, answer) => {
  expect(outcome(await ask({ text })).trim()).toBe(`completed: ${answer}`);
  expect((await network.send('orchestrator', text)).text.trim()).toBe(answer);
});

it.each(REQUESTS)('gets the same answer from %s by polling', async (name, text, answer) => {
  const stream = (streaming: boolean | null) =>
    network.json(`/api/v1/agents/${name}`, { method: 'PATCH', body: { streaming } });
  await stream(false);
  expect(outcome(await ask({ text })).trim()).toBe(`completed: ${answer}`);
  await stream(null);
});

it("passes on a python-a2a agent's question, and its answer", async () => {
  const asked = await ask({ text: 'Get the time of high tide' });
  expect(outcome(asked)).toBe('input-required: In which harbour?');
  expect(outcome(await ask({ taskId: asked.taskId, text: 'The one in Oban' }))).toBe(
    'completed: High tide in Oban is at noon',
  );
});

it("runs ADK's tool after a plain yes, and not after anything else", async () => {
  const question = (order: string) =>
    `input-required: Should I go ahead with this?\nrefund {"order":"${order}"}\nAnswer yes or no.`;
  const declined = await ask({ text: 'Refund order 6', skill: 'refunds/refunds' });
  expect(outcome(declined)).toBe(question('6'));
  expect(outcome(await ask({ taskId: declined.taskId, text: 'no' }))).toBe('completed: Refunded so far: nothing');

  const { taskId } = await ask({ text: 'Refund order 7', skill: 'refunds/refunds' });
  expect(outcome(await ask({ taskId, text: 'perhaps' }))).toBe(question('7'));
  expect(outcome(await ask({ taskId, text: 'yes' }))).toBe('completed: Refunded so far: 7');
});

it("is called by ADK's RemoteA2aAgent, given a card's URL", async () => {
  const card = `${network.app('parrot').url}/agents/parrot/.well-known/agent-card.json`;
  const env = { ...process.env, ...NO_TELEMETRY, ROOKERY_TOKEN: await network.token() };
  const { stdout } = await promisify(execFile)(python('adk'), [script('adk_client'), card, 'caw'], { env });
  expect(stdout.trim()).toBe('You said: caw');
});
