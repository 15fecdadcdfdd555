import { defineSettings, setting } from 'rookery';
import { z } from 'zod';

const strings = z.record(z.string(), z.string()).optional();
const tools = z.array(z.string()).optional();
const mcpServer = z.union(
  [
    z.object({
      command: z.string(),
      args: z.array(z.string()).optional(),
      env: strings,
      cwd: z.string().optional(),
      tools,
    }),
    z.object({ url: z.url({ protocol: /^https?$/ }), headers: strings, tools }),
  ],
  'expected each server to have a "command" or an http(s) "url"',
);

export class ResearcherSettings extends defineSettings({
  RESEARCH_FOLDER: z.string().optional().describe('The documents that `researcher` searches. Unset, its samples.'),
  RESEARCH_MCP_SERVERS: setting.json
    .pipe(z.record(z.string(), mcpServer, 'expected a JSON object of servers by name'))
    .optional()
    .describe('MCP servers that `researcher` searches too, as JSON: `{"wiki":{"url":"…"}}`.'),
}) {}
