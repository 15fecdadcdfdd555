import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, it, onTestFinished, vi } from 'vitest';
import { listen } from '../../../test/support/listen.js';
import { type McpAddress, McpConnection } from '../src/tools/mcp-connection.js';
import { recordingTask } from './recording-task.js';

const WIKI = fileURLToPath(new URL('wiki-server.js', import.meta.url));

function connect(address: McpAddress): McpConnection {
  const connection = new McpConnection('wiki', address);
  onTestFinished(() => connection.close());
  return connection;
}

it("uses a program's tools over stdio, keeps the app's secrets from it, and restarts it after a crash", async () => {
  vi.stubEnv('MODEL_API_KEY', 'secret');
  const wiki = connect({ command: process.execPath, args: [WIKI], env: { GIVEN: 'yes' } });
  const [search] = (await wiki.tools()) ?? [];
  expect(search).toMatchObject({ name: 'wiki_search', readOnly: true, parameters: { required: ['query'] } });
  expect(await search?.run({ query: 'rooks' }, recordingTask(), 'a')).toEqual({ text: 'Rooks nest in colonies.' });
  expect(await wiki.call('search', { query: 7 })).toMatchObject({
    failed: true,
    text: expect.stringContaining('query'),
  });

  expect(await wiki.call('crash', {})).toEqual({ failed: true, text: 'The MCP server wiki is unavailable' });
  const { data } = await wiki.call('environment', {});
  expect(data).toHaveProperty('GIVEN', 'yes');
  expect(data).not.toHaveProperty('MODEL_API_KEY');
});

it('reports a program that does not exist', async () => {
  const wiki = connect({ command: `${WIKI}.missing` });
  expect(await wiki.tools()).toBeUndefined();
  expect(await wiki.call('search', {})).toMatchObject({ failed: true });
});

it('calls a tool over Streamable HTTP with its headers, also after an outage', async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'clock', version: '1.0.0' });
    server.registerTool('hour', {}, () => ({ content: [], structuredContent: { hour: 9 } }));
    return server;
  });
  let up = false;
  const server = createServer((request, response) => {
    if (!up || request.headers['x-key'] !== 'ours') return void response.writeHead(503).end();
    void buffer(request).then(async (body) => {
      const headers = request.headers as Record<string, string>;
      const answer = await handler.fetch(
        new Request(url, { method: request.method, headers, body: body.length ? body : null }),
      );
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
    });
  });
  onTestFinished(() => server.close().closeAllConnections());
  const url = `${(await listen(server)).url}/mcp`;

  const clock = connect({ url, headers: { 'x-key': 'ours' } });
  expect(await clock.call('hour', {})).toMatchObject({ failed: true });
  up = true;
  expect(await clock.call('hour', {})).toEqual({ text: '{"hour":9}', data: { hour: 9 } });
});
