import { Injectable } from '@nestjs/common';
import type { Caller } from '#auth';
import { Settings } from '#config';
import {
  A2aError,
  checkJsonLimits,
  invalidParams,
  parseParams,
  type ProtocolVersion,
  requestSchemas,
  type SendMessageRequest,
} from '#protocol';
import {
  AgentCatalog,
  type EventStream,
  eventStream,
  type HostedAgent,
  type NumberedEvent,
  type RequestContext,
  TaskService,
  type TaskStream,
} from '#runtime';
import { AgentCards } from '../cards/agent-cards.js';
import { PushConfigs } from '../push/push-configs.js';
import { type Method, type Operation, type Results, streams } from './methods.js';
import { activateExtensions, EXTENSIONS_HEADERS } from './negotiation.js';
import { Refusal } from './refusal.js';

export interface A2aContext extends RequestContext {
  version: ProtocolVersion;
}

export type Outcome = { result: unknown } | { events: EventStream };

type Handlers = {
  [Name in Operation]: (
    context: A2aContext,
    params: unknown,
  ) => Promise<Name extends 'SendStreamingMessage' | 'SubscribeToTask' ? EventStream<Results[Name]> : Results[Name]>;
};

/** Where every binding and version meets: a request is dispatched here, and nowhere else. */
@Injectable()
export class Operations {
  private readonly handlers: Handlers;

  constructor(
    private readonly settings: Settings,
    private readonly catalog: AgentCatalog,
    tasks: TaskService,
    webhooks: PushConfigs,
    cards: AgentCards,
  ) {
    const schemas = requestSchemas(settings);
    const prepare =
      (context: A2aContext) =>
      async ({ message, configuration }: SendMessageRequest) => {
        context.extensions = this.extensionsOf(context);
        const config = configuration?.taskPushNotificationConfig;
        // From here on the webhook's credentials exist only encrypted.
        delete configuration?.taskPushNotificationConfig;
        return config && webhooks.prepare(context, config, message.taskId);
      };

    this.handlers = {
      SendMessage: (context, params) => tasks.send(context, params, prepare(context)),
      SendStreamingMessage: (context, params) => tasks.stream(context, params, prepare(context)),
      GetTask: (context, params) => tasks.get(context, parseParams(schemas.getTask, params)),
      ListTasks: (context, params) => tasks.list(context, parseParams(schemas.listTasks, params)),
      CancelTask: async (context, params) => (await tasks.cancel(context, parseParams(schemas.task, params))).toTask(),
      SubscribeToTask: (context, params) =>
        tasks.subscribe(context, {
          ...parseParams(schemas.task, params),
          after: lastEventId(context.header('last-event-id')),
        }),
      CreateTaskPushNotificationConfig: (context, params) =>
        webhooks.create(context, parseParams(schemas.createWebhook, params)),
      GetTaskPushNotificationConfig: (context, params) =>
        webhooks.get(context, parseParams(context.version === '0.3' ? schemas.anyWebhook : schemas.webhook, params)),
      ListTaskPushNotificationConfigs: (context, params) =>
        webhooks.list(context, parseParams(schemas.listWebhooks, params)),
      DeleteTaskPushNotificationConfig: (context, params) =>
        webhooks.delete(context, parseParams(schemas.webhook, params)),
      GetExtendedAgentCard: (context) => cards.cardOf(this.agentNamed(context.agent), authenticatedCaller(context)),
    };
  }

  /** Without a name, the app's lone agent. */
  agentNamed(name: string | undefined): HostedAgent {
    const { all, names } = this.catalog;
    const agent = name ? this.catalog.find(name) : all.length === 1 ? all[0] : undefined;
    if (agent) return agent;
    const problem = name ? `There is no agent named "${name.slice(0, 64)}" here` : 'Name one of the agents here';
    throw new Refusal('AgentNotFound', `${problem}: ${names.join(', ')}`);
  }

  /** Leaves the extensions that a message activated in `context.extensions`. */
  async invoke(method: Method, context: A2aContext, params: unknown): Promise<Outcome> {
    checkJsonLimits(params, this.settings.MAX_JSON_DEPTH);
    const request = method.request ? method.request(params, this.settings) : params;
    const answer = await this.handlers[method.operation](context, request);
    if (streams(method)) return { events: translated(answer as TaskStream, method) };
    return { result: method.response ? method.response(answer as Results[Operation]) : answer };
  }

  private extensionsOf(context: A2aContext): string[] | undefined {
    const requested = context.header(EXTENSIONS_HEADERS['1.0']) ?? context.header(EXTENSIONS_HEADERS['0.3']);
    return activateExtensions(this.agentNamed(context.agent).options, requested);
  }
}

/**
 * Where anonymous callers are allowed, they still do not get hidden skills. In 1.0 their card is the public one, and
 * in 0.3, whose method is by its name for the authenticated, they get an error.
 */
function authenticatedCaller(context: A2aContext): Caller | undefined {
  if (context.header('authorization')) return context.caller;
  if (context.version === '1.0') return undefined;
  throw new A2aError('ExtendedAgentCardNotConfigured', 'There is no extended card for anonymous callers');
}

/** Reads the `Last-Event-ID` header. */
export function lastEventId(header: string | undefined): number | undefined {
  if (!header) return undefined;
  if (!/^\d{1,9}$/.test(header)) throw invalidParams('Last-Event-ID', "expected the id of one of the task's events");
  return Number(header);
}

function translated(stream: TaskStream, method: Method): EventStream {
  return method.response ? eventStream(translations(stream, method), () => stream.close()) : stream;
}

async function* translations(stream: TaskStream, method: Method): AsyncGenerator<NumberedEvent<unknown>> {
  for await (const { id, event } of stream) {
    yield { id, event: method.response?.(event) };
    if (method.endsWith?.(event)) return;
  }
}
