import { randomUUID } from 'node:crypto';
import { finished } from 'node:stream';
import {
  All,
  BadRequestException,
  Controller,
  ForbiddenException,
  Get,
  NotFoundException,
  Req,
  Res,
} from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { OidcProvider, Public, RequireScopes } from '#auth';
import { mcpResource, publicUrl, Settings } from '#config';
import type { RequestContext } from '#runtime';
import { ApiContext } from '../runs/api-context.js';
import { SESSION_HEADER, ToolCalls } from './tool-calls.js';
import { Toolbox } from './toolbox.js';

/** MCP over Streamable HTTP. Nothing is kept between requests, so any replica serves any of them. */
@ApiExcludeController()
@Controller()
export class McpController {
  constructor(
    private readonly toolbox: Toolbox,
    private readonly calls: ToolCalls,
    private readonly provider: OidcProvider,
    private readonly settings: Settings,
  ) {}

  @All('mcp')
  @RequireScopes('a2a')
  async serve(@ApiContext() context: RequestContext, @Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    this.checkOrigin(request, reply);
    // A batch would count as one request against the caller's rate limit.
    if (Array.isArray(request.body)) throw new BadRequestException('Send one message to a request, and no batch');
    // The SDK is loaded on first use, so that an idle orchestrator does not pay for it.
    const { createHandler } = await import('./server.js');
    const { toolbox, calls, settings } = this;
    const handler = createHandler({ ...context, binding: 'mcp' }, reply.raw, { toolbox, calls, settings });
    const response = await handler.fetch(this.webRequest(request, reply), { parsedBody: request.body });
    // The session holds nothing. It only tells apart the request ids that a client's cancellations name.
    if ((request.body as { method?: unknown } | undefined)?.method === 'initialize')
      reply.header(SESSION_HEADER, randomUUID());
    await reply.send(response);
  }

  /** RFC 9728: where an MCP client sends its user to sign in. */
  @Get('.well-known/oauth-protected-resource/mcp')
  @Public()
  async resourceMetadata() {
    const { AUTH_ISSUER, AUTH_SCOPE_PREFIX = '' } = this.settings;
    if (!AUTH_ISSUER)
      throw new NotFoundException('This network has no OIDC provider. Send a token from `rookery token`.');
    return {
      resource: mcpResource(this.settings),
      authorization_servers: [await this.provider.issuer()],
      scopes_supported: [`${AUTH_SCOPE_PREFIX}a2a`],
    };
  }

  /** MCP requires this against DNS rebinding. The CORS header is set already if `CORS_ORIGINS` has the origin. */
  private checkOrigin({ headers: { origin } }: FastifyRequest, reply: FastifyReply): void {
    if (origin === undefined || origin === new URL(publicUrl(this.settings)).origin) return;
    if (!reply.hasHeader('access-control-allow-origin'))
      throw new ForbiddenException('The origin is not in CORS_ORIGINS');
  }

  /** The body has been read and checked as JSON, like the REST API's, and is passed on beside this. */
  private webRequest({ method, headers }: FastifyRequest, reply: FastifyReply): Request {
    const gone = new AbortController();
    finished(reply.raw, () => gone.abort());
    const own = Object.entries(headers).filter(([name]) => name === 'accept' || name.startsWith('mcp-'));
    return new Request(mcpResource(this.settings), {
      method,
      headers: [
        ...own.map(([name, value]): [string, string] => [name, String(value)]),
        ['content-type', 'application/json'],
      ],
      signal: gone.signal,
    });
  }
}
