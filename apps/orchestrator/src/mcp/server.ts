import { createRequire } from 'node:module';
import type { Writable } from 'node:stream';
import {
  type CallToolRequest,
  createMcpHandler,
  type McpHttpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { HttpException, Logger } from '@nestjs/common';
import { z } from 'zod';
import type { Settings } from '#config';
import { isUnavailable } from '#persistence';
import { A2aError } from '#protocol';
import type { RequestContext } from '#runtime';
import { invalidRequest } from '../api/validation.pipe.js';
import { canElicit, elicitation, replyIn } from './questions.js';
import { failure, resultOf } from './results.js';
import type { ToolCalls } from './tool-calls.js';
import type { Toolbox } from './toolbox.js';

const { version } = createRequire(import.meta.url)('rookery/package.json') as { version: string };
const logger = new Logger('Mcp');

interface Services {
  toolbox: Toolbox;
  calls: ToolCalls;
  settings: Settings;
}

/** Serves one request of one caller, in any revision of MCP. */
export function createHandler(
  context: RequestContext,
  client: Writable,
  { toolbox, calls, settings }: Services,
): McpHttpHandler {
  async function callTool({ params }: CallToolRequest, { mcpReq }: ServerContext, cancelsByLeaving: boolean) {
    const offered = (await toolbox.of(context.caller)).get(params.name);
    if (!offered)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'There is no such tool, or your token lacks its scopes');

    const reply = replyIn(mcpReq);
    if (reply && reply.text === undefined) {
      await calls.cancel(context, reply.taskId);
      return failure('The user did not answer the question, so the task is canceled.');
    }
    const request = reply ? { taskId: reply.taskId, text: reply.text } : offered.requestOf(params.arguments ?? {});
    const { id, signal } = mcpReq;
    const outcome = await calls.perform(context, request, {
      id,
      signal,
      cancelsByLeaving,
      key: reply?.key,
      report: reporter(mcpReq, client),
    });
    return canElicit(mcpReq, outcome) ? elicitation(outcome) : resultOf(outcome.run, offered.tool);
  }

  return createMcpHandler(
    ({ era }) => {
      const server = new Server({ name: 'rookery', version }, { capabilities: { tools: {} } });
      server.setRequestHandler('tools/list', async () => {
        const tools = await toolbox.of(context.caller).catch(conceal);
        return { tools: Array.from(tools.values(), ({ tool }) => tool) };
      });
      server.setRequestHandler('tools/call', (request, mcp) => callTool(request, mcp, era === 'modern').catch(explain));
      server.setNotificationHandler('notifications/cancelled', async ({ params: { requestId } }) => {
        if (requestId !== undefined)
          await calls.cancelCall(context, requestId).catch((error: unknown) => logger.error(error));
      });
      return server;
    },
    // A stream from the start has keep-alives while an agent is silent.
    { responseMode: 'sse', keepAliveMs: settings.STREAM_KEEP_ALIVE, maxSubscriptions: 0 },
  );
}

/** The SDK queues without a limit, so a client that has fallen behind misses some progress. */
function reporter(
  { _meta, notify, signal }: ServerContext['mcpReq'],
  client: Writable,
): (message: string) => Promise<void> {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  return async (message) => {
    if (progressToken === undefined || signal.aborted || client.writableNeedDrain) return;
    await notify({ method: 'notifications/progress', params: { progressToken, progress: ++progress, message } });
  };
}

/** What the caller can put right is a tool's result, which their model gets to read. */
function explain(error: unknown) {
  if (error instanceof z.ZodError) return failure(invalidRequest(error.issues).message);
  if (error instanceof A2aError || error instanceof HttpException) return failure(error.message);
  return conceal(error);
}

/** The SDK would send any error's message to the client. */
function conceal(error: unknown): never {
  if (error instanceof ProtocolError) throw error;
  if (isUnavailable(error)) throw new ProtocolError(ProtocolErrorCode.InternalError, 'The database is unavailable');
  logger.error(error);
  throw new ProtocolError(ProtocolErrorCode.InternalError, 'The request failed. The reason is in the server log.');
}
