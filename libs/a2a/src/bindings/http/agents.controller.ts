import {
  All,
  type ArgumentsHost,
  Catch,
  Controller,
  type ExceptionFilter,
  Post,
  Req,
  Res,
  UseFilters,
  VERSION_NEUTRAL,
} from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { callerOf, RequireScopes } from '#auth';
import type { RequestMemory } from '#capacity';
import { Settings } from '#config';
import { Metrics } from '#telemetry';
import { onClosed } from '../event-stream.js';
import { streams } from '../methods.js';
import { EXTENSIONS_HEADERS, negotiateVersion } from '../negotiation.js';
import { type A2aContext, Operations } from '../operations.js';
import { Refusal } from '../refusal.js';
import { readJson } from './body.js';
import { JsonRpcEnvelope } from './json-rpc.js';
import { sendLargeJson } from './large-json.js';
import {
  headerOf,
  type HttpRequest,
  type HttpResponse,
  rawResponse,
  requestedVersion,
  sendJson,
  sendRefusal,
} from './messages.js';
import { chargeRequest, releaseOnceSent } from './charge-request.js';
import { RestEnvelope } from './rest.js';
import { AGENT_ROUTE, OPERATION_ROUTE } from './server-setup.js';
import { sendEvents } from './sse.js';

/** JSON-RPC is at the agent's URL, with or without a trailing slash, and HTTP+JSON is below it. */
function envelopeFor(request: HttpRequest): JsonRpcEnvelope | RestEnvelope {
  const path = request.params['*'] ?? request.params.operation?.join('/');
  return path ? new RestEnvelope(request, path) : new JsonRpcEnvelope();
}

/** Words a guard's refusal in the binding's own terms. */
@Catch()
class HttpRefusalFilter implements ExceptionFilter {
  constructor(private readonly metrics: Metrics) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    const envelope = envelopeFor(http.getRequest());
    sendRefusal(http.getResponse(), envelope, Refusal.of(error).counted(this.metrics, envelope.binding));
  }
}

/** Both HTTP bindings of every hosted agent. `documentAgents` describes them, agent by agent. */
@Controller({ version: VERSION_NEUTRAL })
@RequireScopes('a2a')
@UseFilters(HttpRefusalFilter)
@ApiExcludeController()
export class AgentsController {
  constructor(
    private readonly operations: Operations,
    private readonly settings: Settings,
    private readonly metrics: Metrics,
  ) {}

  @Post(AGENT_ROUTE)
  jsonRpc(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    return this.serve(request, response);
  }

  @All(OPERATION_ROUTE)
  rest(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    return this.serve(request, response);
  }

  private async serve(request: HttpRequest, response: HttpResponse): Promise<void> {
    const envelope = envelopeFor(request);
    let memory: RequestMemory | undefined;
    try {
      const caller = callerOf(request);
      const agent = this.operations.agentNamed(request.params.agent);
      memory = chargeRequest(caller, this.settings);
      const body = await readJson(request, memory, this.settings);
      const { version, method, params } = envelope.read(body, () => negotiateVersion(requestedVersion(request)));
      if (!streams(method)) memory.answersInPieces();
      const context: A2aContext = {
        agent: agent.name,
        caller,
        memory,
        binding: envelope.binding,
        version,
        header: (name) => headerOf(request, name),
        onHangUp: (close) => onClosed(rawResponse(response), close),
      };
      const outcome = await this.operations.invoke(method, context, params);

      if (context.extensions) response.header(EXTENSIONS_HEADERS[version], context.extensions.join(', '));
      if ('events' in outcome) await sendEvents(response, outcome.events, envelope, this.settings);
      else if (memory.isLarge)
        await sendLargeJson(response, envelope.result(outcome.result), envelope.mediaType, this.settings);
      else sendJson(response, 200, envelope.result(outcome.result), envelope.mediaType);
    } catch (error) {
      sendRefusal(response, envelope, Refusal.of(error).counted(this.metrics, envelope.binding));
    } finally {
      releaseOnceSent(memory, response, this.settings);
    }
  }
}
