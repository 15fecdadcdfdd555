import type { INestApplication } from '@nestjs/common';
import type { OpenAPIObject } from '@nestjs/swagger';
import { CARD_PATH } from '#protocol';
import { AgentCatalog, type HostedAgent } from '#runtime';
import { AgentAddresses } from '../cards/agent-addresses.js';
import { type Route, ROUTES } from './http/routes.js';
import { type Operation, streams } from './methods.js';
import { SEND_BODY, WEBHOOK_BODY } from './openapi-bodies.js';

type PathItem = OpenAPIObject['paths'][string];
type Endpoint = NonNullable<PathItem['get']>;
type Examples = Record<string, { summary: string; value: unknown }>;

const SUMMARIES: Record<Operation, string> = {
  SendMessage: 'Send a message and wait for the answer',
  SendStreamingMessage: "Send a message and stream its task's events",
  GetTask: 'Read a task',
  ListTasks: 'List your tasks, the most recently updated first',
  CancelTask: 'Cancel a task',
  SubscribeToTask: 'Stream the events of an unfinished task',
  CreateTaskPushNotificationConfig: "Send a task's events to a webhook",
  GetTaskPushNotificationConfig: 'Read a webhook',
  ListTaskPushNotificationConfigs: "List a task's webhooks",
  DeleteTaskPushNotificationConfig: 'Delete a webhook',
  GetExtendedAgentCard: 'Read the card with the skills that your token unlocks',
};

const QUERIES: Partial<Record<Operation, Record<string, string>>> = {
  GetTask: { historyLength: 'integer' },
  ListTasks: {
    contextId: 'string',
    status: 'string',
    statusTimestampAfter: 'string',
    includeArtifacts: 'boolean',
    historyLength: 'integer',
    pageSize: 'integer',
    pageToken: 'string',
  },
};

const VERSION = {
  name: 'A2A-Version',
  in: 'header',
  required: true,
  schema: { type: 'string', enum: ['1.0'], default: '1.0' },
} satisfies NonNullable<Endpoint['parameters']>[number];
const TASK_ID = {
  description: "A task's `id`, from the answer to a message.",
  example: '01900000-0000-7000-8000-000000000000',
};
const WEBHOOK_ID = { description: "The webhook's `id`.", example: 'my-webhook' };
const REPEATS = 'A `messageId` names one request: change it for a new task, or keep it to get the same task again.';

/**
 * Adds each hosted agent's endpoints to an OpenAPI document, with its skills' examples as requests.
 *
 * @example
 * ```ts
 * const base = new DocumentBuilder().addBearerAuth().build();
 * SwaggerModule.setup('docs', app, () => documentAgents(app, SwaggerModule.createDocument(app, base)));
 * ```
 */
export function documentAgents(app: INestApplication, document: OpenAPIObject): OpenAPIObject {
  const addresses = app.get(AgentAddresses);
  for (const agent of app.get(AgentCatalog).all) {
    (document.tags ??= []).push({ name: agent.name, description: agent.options.description });
    Object.assign(document.paths, pathsOf(agent, addresses.pathOf(agent.name)));
  }
  const schemes = ((document.components ??= {}).securitySchemes ??= {});
  schemes.bearer ??= { type: 'http', scheme: 'bearer' };
  return document;
}

function pathsOf(agent: HostedAgent, base: string): Record<string, PathItem> {
  const tags = [agent.name];
  const card = {
    tags,
    summary: "Read the agent's card",
    description: 'Its skills, its endpoints and how to authenticate. It needs no token.',
    security: [],
    responses: { 200: { description: 'The card.' } },
  };
  const paths: Record<string, PathItem> = {
    [base + CARD_PATH]: { get: card },
    [base]: { post: { tags, ...jsonRpcEndpoint(agent) } },
  };
  for (const route of ROUTES) {
    const path = `${base}/${route.path}`;
    paths[path] = { ...paths[path], [route.verb.toLowerCase()]: { tags, ...restEndpoint(agent, route) } };
  }
  return paths;
}

function jsonRpcEndpoint(agent: HostedAgent): Endpoint {
  const envelope = (params: object) => ({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params });
  return {
    summary: 'Call any A2A operation over JSON-RPC',
    description: `The methods are ${Object.keys(SUMMARIES).join(', ')}. ${REPEATS}`,
    security: [{ bearer: [] }],
    parameters: [VERSION],
    requestBody: bodyOf(messageExamples(agent, envelope)),
    responses: {
      200: { description: 'A JSON-RPC result or error, or a stream of them.' },
      default: { description: 'A refusal before the method was read, such as of the token.' },
    },
  };
}

function restEndpoint(agent: HostedAgent, { path, method }: Route): Endpoint {
  const { operation } = method;
  const sends = operation === 'SendMessage' || operation === 'SendStreamingMessage';
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => ({
    name,
    in: 'path' as const,
    required: true,
    schema: { type: 'string' },
    ...(name === 'id' && path.includes('Configs') ? WEBHOOK_ID : TASK_ID),
  }));
  const inQuery = Object.entries(QUERIES[operation] ?? {}).map(([name, type]) => ({
    name,
    in: 'query' as const,
    schema: { type },
  }));
  const webhook = {
    summary: 'A webhook',
    value: { id: WEBHOOK_ID.example, url: 'https://hooks.example/a2a', token: 'sent-back-in-a-header' },
  };
  return {
    summary: SUMMARIES[operation],
    description: `A2A's ${operation} over HTTP+JSON.${sends ? ` ${REPEATS}` : ''}`,
    security: [{ bearer: [] }],
    parameters: [VERSION, ...inPath, ...inQuery],
    ...(sends && {
      requestBody: bodyOf(
        messageExamples(agent, (params) => params),
        SEND_BODY,
      ),
    }),
    ...(operation === 'CreateTaskPushNotificationConfig' && { requestBody: bodyOf({ webhook }, WEBHOOK_BODY) }),
    responses: {
      200: { description: streams(method) ? 'Server-sent events.' : "The operation's result." },
      default: { description: 'A google.rpc.Status that names the cause.' },
    },
  };
}

function messageExamples(agent: HostedAgent, wrap: (params: object) => unknown): Examples {
  const offered = agent.skills.filter(({ hidden }) => !hidden);
  const examples = offered.map(({ id, description, examples: [text = 'Hello'] = [] }) => {
    const message = { messageId: `example-${id}`, role: 'ROLE_USER', parts: [{ text }], metadata: { skill: id } };
    return [id, { summary: description, value: wrap({ message }) }] as const;
  });
  return Object.fromEntries(examples);
}

function bodyOf(examples: Examples, schema: object = { type: 'object' }): Endpoint['requestBody'] {
  return { required: true, content: { 'application/json': { schema, examples } } };
}
