import { z } from 'zod';

export const effectsSchema = z.enum(['none', 'keyed', 'unknown']);
export const jsonSchema = z.record(z.string(), z.unknown());

export const skillSchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  tags: z.array(z.string()),
  examples: z.array(z.string()),
  effects: effectsSchema.describe('What running it twice would do.'),
  confirm: z
    .boolean()
    .optional()
    .describe('Whether its agent asks before words start it. If false, the skill sees to that.'),
  scopes: z.array(z.string()).describe('Needed besides `a2a`.'),
  hidden: z.boolean().optional().describe('Whether the public card leaves it out.'),
  routable: z.boolean().optional().describe('Whether words may choose it. Unset, they may unless it is hidden.'),
  inputSchema: jsonSchema.optional(),
  outputSchema: jsonSchema.optional(),
});

export const agentSchema = z.object({
  name: z.string(),
  description: z.string(),
  version: z.string().describe('The highest that is running.'),
  cardUrl: z.string(),
  health: z.enum(['healthy', 'degraded', 'down']).describe('Whether all, some or none of its instances are healthy.'),
  enabled: z.boolean(),
  app: z.string().nullable().describe('The enrolled app that hosts it. A foreign agent has none.'),
  tenant: z.string().nullable().describe('The one tenant that sees it, unless it is shared.'),
  scopes: z.array(z.string()),
  timeout: z.number().nullable().describe('In milliseconds.'),
  effects: effectsSchema.nullable(),
  fallbackFor: z.string().nullable(),
  weights: z.record(z.string(), z.number()).nullable(),
  examples: z.record(z.string(), z.array(z.string())).nullable().describe("Added to each skill's own, by its id."),
  skills: z.array(skillSchema).describe('Those that the caller may use. An administrator sees all.'),
  instances: z.array(
    z.object({
      url: z.string(),
      cardUrl: z.string(),
      version: z.string(),
      health: z.enum(['healthy', 'down']),
      problem: z.string().nullable().describe('Why its last check failed. Shown to administrators.'),
      source: z.enum(['heartbeat', 'consul', 'api']),
      binding: z.enum(['JSONRPC', 'HTTP+JSON', 'GRPC']),
      protocol: z.enum(['1.0', '0.3', 'python-a2a']),
      streaming: z.boolean(),
      hasCredentials: z.boolean(),
      joinedAt: z.iso.datetime(),
      checkedAt: z.iso.datetime(),
    }),
  ),
});

export type Agent = z.output<typeof agentSchema>;
