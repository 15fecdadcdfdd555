// An MCP server for tests. Run as a program, it serves stdio.
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const say = (text) => ({ content: [{ type: 'text', text }] });

export function wikiServer() {
  const server = new McpServer({ name: 'wiki', version: '1.0.0' });
  const inputSchema = z.object({ query: z.string() });
  server.registerTool('search', { inputSchema, annotations: { readOnlyHint: true } }, ({ query }) =>
    say(/rook/i.test(query) ? 'Rooks nest in colonies.' : `No results for ${query}`),
  );
  server.registerTool('delete_page', { inputSchema }, ({ query }) => say(`Deleted ${query}`));
  server.registerTool('environment', {}, () => ({ content: [], structuredContent: { ...process.env } }));
  server.registerTool('crash', {}, () => process.exit(1));
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(wikiServer);
