import { z } from 'zod';
import { count, duration, httpUrl, list } from './values.js';

export const orchestrator = {
  ROUTING_MODEL_TIMEOUT: duration
    .prefault('30s')
    .describe('How long routing waits for the chat model before it goes on without.'),
  ROUTING_EMBEDDING_TIMEOUT: duration
    .prefault('5s')
    .describe('How long routing waits for embeddings before it goes on without.'),
  WORKFLOWS_DIR: z
    .string()
    .optional()
    .describe('A folder of workflow files that every tenant may run, in place of those that ship.'),
  MAX_WORKFLOWS: count.default(500).describe('Saved workflows per tenant.'),
  MAX_RUN_STEPS: count.default(10_000).describe('Steps in one run, counting `forEach` items and nested workflows.'),
  MAX_PARALLEL_STEPS: count.default(32).describe('Calls that one run has under way at once.'),
  MAX_SCHEDULES: count.default(100).describe('Schedules per user.'),
  APPROVAL_WEBHOOK_URL: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('Each new approval is announced there, without its content.'),
  APPROVAL_WEBHOOK_TOKEN: z.string().optional().describe('Sent to that webhook as a bearer token.'),
  CONSOLE_CLIENT_ID: z
    .string()
    .optional()
    .describe("The console's public client at `AUTH_ISSUER`. It turns on sign-in by OIDC."),
  CONSOLE_SCOPES: list.prefault('openid a2a').describe('The scopes that the console asks the provider for.'),
  CONSOLE_AUTH_PARAMS: z
    .string()
    .optional()
    .describe('More parameters of the sign-in request, as a query: `audience=…` or `resource=…`.'),
  CONSOLE_TOKEN_ORIGIN: httpUrl
    .optional()
    .describe("The origin of the provider's token endpoint, if it is not the issuer's."),
};
