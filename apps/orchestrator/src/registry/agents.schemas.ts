import { z } from 'zod';
import { effectsSchema } from '#api';
import { appName, scopeName } from '#auth';
import { credentialsSchema, webUrl } from '#client';
import { duration } from '#config';
import { shortText } from '#registry';
import { paging } from '../api/page.js';
import { BINDINGS } from './cards/card.js';
import { cardKeySchema } from './cards/signature.js';

const TIMEOUT = 'expected a duration from 100ms to 24d, such as 30s; a bare number is milliseconds';

const connection = {
  url: webUrl.describe("The agent's base URL, or its card's."),
  endpoint: shortText.describe('Where to call it, when the address in its card is wrong.'),
  binding: z.enum(BINDINGS).describe("Which of the card's bindings to use."),
  streaming: z.boolean().describe('Whether to stream, when the card is wrong about that. Otherwise it is polled.'),
  credentials: credentialsSchema.describe('Stored encrypted, never shown, and sent only to the registered origin.'),
  cardKey: cardKeySchema.describe('A public key as PEM, a JWK or a JWK set. The card must then be signed with it.'),
};

const policy = {
  scopes: z.array(scopeName).max(100).describe('A caller needs all of these to use the agent.'),
  timeout: z
    .union([duration, z.number()], TIMEOUT)
    .pipe(
      z
        .number()
        .min(100, TIMEOUT)
        .max(2 ** 31 - 1, TIMEOUT),
    )
    .transform(Math.round)
    .describe('For one attempt of a call: a duration such as `30s`, or milliseconds.'),
  effects: effectsSchema.describe('What running its skills twice would do. It decides what may be retried.'),
  fallbackFor: appName.describe('The agent whose skills of the same id it stands in for.'),
  weights: z
    .record(shortText, z.number().min(0).max(1e6))
    .describe("Each version's share of the calls. Without it, the highest healthy version gets them all."),
};

const examplesSchema = z
  .record(shortText, z.array(shortText).max(100))
  .describe(
    "Requests that each skill serves, by its id. The router adds them to the card's. Replaces those given before.",
  );

export const newInstanceSchema = z
  .strictObject(connection)
  .partial()
  .extend({ url: connection.url })
  .meta({ example: { url: 'http://127.0.0.1:9102' } });

export const newAgentSchema = z
  .strictObject({
    ...connection,
    name: appName.describe("Its name in this network. The default is made from the card's."),
    ...policy,
  })
  .partial()
  .extend({ url: connection.url })
  .meta({ example: { url: 'http://127.0.0.1:9101', name: 'foreign', effects: 'none', timeout: '30s' } });

export const agentChangesSchema = z
  .strictObject({
    enabled: z.boolean().describe('A disabled agent gets no new calls. Those under way finish.'),
    url: connection.url,
    endpoint: connection.endpoint.nullable(),
    binding: connection.binding.nullable(),
    streaming: connection.streaming.nullable(),
    credentials: connection.credentials.nullable(),
    cardKey: connection.cardKey.nullable(),
    scopes: policy.scopes,
    timeout: policy.timeout.nullable(),
    effects: policy.effects.nullable(),
    fallbackFor: policy.fallbackFor.nullable(),
    weights: policy.weights.nullable(),
    examples: examplesSchema.nullable(),
  })
  .partial()
  .meta({ description: 'Only the given fields change. `null` clears one.', example: { enabled: true } });

export const agentQuerySchema = z.object({
  skill: z.string().max(1000).optional().describe('Agents with a skill of this id.'),
  tag: z.string().max(1000).optional().describe('Agents with a skill that has this tag.'),
  q: z.string().max(1000).optional().describe("Words that must all occur in the agent's or its skills' texts."),
  ...paging(appName),
});

export const instanceQuerySchema = z.object({
  cardUrl: webUrl.meta({
    description: "The instance's `cardUrl`.",
    example: 'http://127.0.0.1:9102/.well-known/agent-card.json',
  }),
});

export type NewAgent = z.output<typeof newAgentSchema>;
export type NewAgentInstance = z.output<typeof newInstanceSchema>;
export type AgentChanges = z.output<typeof agentChangesSchema>;
export type AgentQuery = z.output<typeof agentQuerySchema>;
export type InstanceQuery = z.output<typeof instanceQuerySchema>;
