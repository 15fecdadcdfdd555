import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { packageRoot } from '#local';
import { ensure, medianMs } from '../probes.js';
import type { Scenario } from '../scenario.js';

const SIZES = { '30 bytes': 30, '100 kB': 100_000 };

export default {
  title: 'Median milliseconds for one echo through each way in, with a short text and a long one',
  async run({ network, rookery, effort }) {
    const [url, direct, token] = await Promise.all([
      rookery.urlOf('orchestrator'),
      rookery.urlOf('echo'),
      network.token(),
    ]);
    const mcp = new Client({ name: 'bench', version: '1.0.0' });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
    const cli = join(packageRoot, 'dist/apps/cli/src/main.js');
    const env = { ROOKERY_URL: url, ROOKERY_TOKEN: token };

    const ways: Record<string, (text: string) => Promise<string>> = {
      'JSON-RPC, direct': async (text) => (await network.send('echo', text, { url: direct, token })).text,
      'REST API, routed': async (text) => (await network.ask(text, { url, token })).answer,
      MCP: async (text) => JSON.stringify(await mcp.callTool({ name: 'echo__echo', arguments: { text } })),
      'rookery ask': async (text) => (await promisify(execFile)(process.execPath, [cli, 'ask', text], { env })).stdout,
    };
    const rows: Record<string, Record<string, number>> = {};
    for (const [name, send] of Object.entries(ways)) {
      const row: Record<string, number> = (rows[name] = {});
      const times = effort.smoke ? 1 : name === 'rookery ask' ? 5 : 200;
      for (const [size, length] of Object.entries(SIZES)) {
        row[size] = await medianMs(times, async (nth) => {
          const text = `Echo this message: ${String(nth).padEnd(length - 19, 'x')}`;
          ensure((await send(text)).includes(`You said: ${text}`), `${name} gave another answer`);
        });
      }
    }
    await mcp.close();
    return { rows, targets: [] };
  },
} satisfies Scenario;
