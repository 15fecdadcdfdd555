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
  type HostedAgent,
  type RequestContext,
  TaskService,
  type TaskStream,
} from '#runtime';
import { AgentCards } from '../cards/agent-cards.js';
import { PushConfigs } from '../push/push-configs.js';
import { type Method, type Operation, type Results, streams } from './methods.js';
import { activateExtensions, EXTENSIONS_HEADERS } from './negotiation.js';
import { Refusal } from './refusal.js';

export interface Call extends RequestContext {
  version: ProtocolVersion;
  /** Calls `close` once the caller has left, which may be at once. */
  onHangUp(close: () => void): void;
}

export type Outcome = { result: unknown } | { events: EventStream };

type Handlers = {
  [Name in Operation]: (
    call: Call,
    params: unknown,
  ) => Promise<Name extends 'SendStreamingMessage' | 'SubscribeToTask' ? EventStream<Results[Name]> : Results[Name]>;
};

/** Where every binding and version meets: a request is validated and dispatched here, and nowhere else. */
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
    const sending = async (call: Call, params: unknown) => {
      const request: SendMessageRequest = parseParams(schemas.sendMessage, params);
      call.extensions = this.extensionsOf(call);
      const config = request.configuration?.taskPushNotificationConfig;
      // From here on the webhook's credentials exist only sealed.
      delete request.configuration?.taskPushNotificationConfig;
      const webhook = config && (await webhooks.prepare(call, config, call.version, request.message.taskId));
      return [call, request, { webhook }] as const;
    };

    this.handlers = {
      SendMessage: async (call, params) => tasks.send(...(await sending(call, params))),
      SendStreamingMessage: async (call, params) => tasks.stream(...(await sending(call, params))),
      GetTask: (call, params) => tasks.get(call, parseParams(schemas.getTask, params)),
      ListTasks: (call, params) => tasks.list(call, parseParams(schemas.listTasks, params)),
      CancelTask: (call, params) => tasks.cancel(call, parseParams(schemas.task, params)),
      SubscribeToTask: (call, params) =>
        tasks.subscribe(call, {
          ...parseParams(schemas.task, params),
          after: lastEventId(call.header('last-event-id')),
        }),
      CreateTaskPushNotificationConfig: (call, params) =>
        webhooks.create(call, parseParams(schemas.createWebhook, params), call.version),
      GetTaskPushNotificationConfig: (call, params) =>
        webhooks.get(call, parseParams(call.version === '0.3' ? schemas.anyWebhook : schemas.webhook, params)),
      ListTaskPushNotificationConfigs: (call, params) => webhooks.list(call, parseParams(schemas.listWebhooks, params)),
      DeleteTaskPushNotificationConfig: (call, params) => webhooks.delete(call, parseParams(schemas.webhook, params)),
      GetExtendedAgentCard: (call) => cards.cardOf(this.agentNamed(call.agent), authenticatedCaller(call)),
    };
  }

  /** Without a name, the app's lone agent. */
  agentNamed(name: string | undefined): HostedAgent {
    const { all } = this.catalog;
    const agent = name ? this.catalog.find(name) : all.length === 1 ? all[0] : undefined;
    if (agent) return agent;
    const problem = name ? `There is no agent named "${name.slice(0, 64)}" here` : 'Name one of the agents here';
    throw new Refusal('AgentNotFound', `${problem}: ${all.map((hosted) => hosted.name).join(', ')}`);
  }

  /** Leaves the extensions that a message activated in `call.extensions`. */
  async invoke(method: Method, call: Call, params: unknown): Promise<Outcome> {
    checkJsonLimits(params, this.settings.MAX_JSON_DEPTH);
    const request = method.request ? method.request(params, this.settings) : params;
    const answer = await this.handlers[method.operation](call, request);
    if (streams(method)) return { events: translated(answer as TaskStream, method) };
    return { result: method.response ? method.response(answer as Results[Operation]) : answer };
  }

  private extensionsOf(call: Call): string[] | undefined {
    const requested = call.header(EXTENSIONS_HEADERS['1.0']) ?? call.header(EXTENSIONS_HEADERS['0.3']);
    return activateExtensions(this.agentNamed(call.agent).options, requested);
  }
}

/**
 * Where anonymous callers are allowed, they still do not get hidden skills. In 1.0 their card is the public one, and
 * in 0.3, whose method is by its name for the authenticated, they get an error.
 */
function authenticatedCaller(call: Call): Caller | undefined {
  if (call.header('authorization')) return call.caller;
  if (call.version === '1.0') return undefined;
  throw new A2aError('ExtendedAgentCardNotConfigured', 'There is no extended card for anonymous callers');
}

/** Reads the `Last-Event-ID` header. */
export function lastEventId(header: string | undefined): number | undefined {
  if (!header) return undefined;
  if (!/^\d{1,9}$/.test(header)) throw invalidParams('Last-Event-ID', "expected the id of one of the task's events");
  return Number(header);
}

function translated(stream: TaskStream, method: Method): EventStream {
  if (!method.response) return stream;
  return {
    close: () => stream.close(),
    async *[Symbol.asyncIterator]() {
      for await (const { id, event } of stream) {
        yield { id, event: method.response?.(event) };
        if (method.endsWith?.(event)) return;
      }
    },
  };
}
