import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import orchestrator from '../apps/orchestrator/src/main.js';
import { listen } from './support/listen.js';

const ids = { taskId: 'child', contextId: 'context' };
const EVENTS = {
  '0.3': [
    { kind: 'task', id: 'child', contextId: 'context', status: { state: 'working' } },
    { kind: 'artifact-update', ...ids, artifact: { artifactId: 'a', parts: [{ kind: 'text', text: 'The answer' }] } },
    { kind: 'status-update', ...ids, status: { state: 'completed' }, final: true },
  ],
  '1.0': [
    { task: { id: 'child', contextId: 'context', status: { state: 'TASK_STATE_WORKING' } } },
    { artifactUpdate: { ...ids, artifact: { artifactId: 'a', parts: [{ text: 'The answer' }] } } },
    { statusUpdate: { ...ids, status: { state: 'TASK_STATE_COMPLETED' } } },
  ],
};

/** Each follows the final event's `data:` line, which has no line break yet. */
const ENDINGS: Record<string, (response: ServerResponse) => unknown> = {
  '[DONE]': (response) => response.write('\n\n') && response.end('data: [DONE]\n\n'),
  'many more events': (response) => {
    for (let n = 0; n < 100; n++) response.write('\n\ndata: [DONE]');
    response.end();
  },
  'an error': (response) => response.end('\n\nevent: error\ndata: {"error":{"code":-32603,"message":"Late"}}\n\n'),
  'half an event': (response) => response.end('\n\ndata: {"jsonrpc'),
  'no blank line': (response) => response.end('\n'),
  'no line break': (response) => response.end(),
  'a dropped connection': (response) => response.write('\n\n', () => response.destroy()),
  'a broken chunk': (response) => response.write('\n\n', () => response.socket?.end('not a chunk\r\n')),
  silence: (response) => response.write('\n\n'),
};

let network: TestNetwork;
let serial = 0;

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator] });
});
afterAll(() => network.close());

describe.each(['0.3', '1.0'] as const)("a %s peer's complete answer", (protocolVersion) => {
  it.each(Object.keys(ENDINGS))('is kept, and its connection let go, when the stream ends with %s', async (ending) => {
    const name = `peer-${++serial}`;
    const streams: ServerResponse[] = [];
    const serve = async (request: IncomingMessage, response: ServerResponse) => {
      if (request.method === 'GET')
        return response.setHeader('content-type', 'application/json').end(JSON.stringify(card));
      const { id } = JSON.parse(await text(request));
      // The peer forgets its task, so the stream is the only place to get the answer.
      if (streams.push(response) > 1) return response.writeHead(400).end();
      response.setHeader('content-type', 'text/event-stream');
      for (const result of EVENTS[protocolVersion]) {
        response.write(`\n\ndata: ${JSON.stringify({ jsonrpc: '2.0', id, result })}`);
      }
      ENDINGS[ending](response);
    };
    const server = createServer((request, response) => void serve(request, response));
    const { url } = await listen(server);
    onTestFinished(() => server.close().closeAllConnections());
    const card = {
      name,
      description: 'Answers',
      version: '1.0.0',
      supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion }],
      capabilities: { streaming: true },
      defaultInputModes: ['*/*'],
      defaultOutputModes: ['*/*'],
      skills: [{ id: 'work', name: 'work', description: 'Works', tags: [] }],
    };
    await network.json('/api/v1/agents', { body: { url } });

    const run = await network.json('/api/v1/ask', { body: { text: 'Work', agent: name, skill: 'work' } });
    expect(run).toMatchObject({ state: 'completed', answer: 'The answer' });
    await expect.poll(() => streams.map(({ closed }) => closed), { timeout: 20_000 }).toEqual([true]);
  });
});
