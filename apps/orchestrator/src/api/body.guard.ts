import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { HttpAdapterHost, Reflector } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest, RouteOptions } from 'fastify';
import { chargeRequest, readBody, readJson, releaseOnceSent, setBodyAsideHook } from '#a2a';
import { callerOf, isAdmitted, JwtGuard, UNIDENTIFIED } from '#auth';
import type { RequestMemory } from '#capacity';
import { Settings } from '#config';
import { checkJsonLimits } from '#protocol';
import { isApiPath } from './paths.js';

/** Gives a route its body as it was sent, whatever its media type, up to so many bytes. */
export const BytesBody = Reflector.createDecorator<number>();

/** Leaves a route's body unread, for it to stream. */
export const StreamedBody = Reflector.createDecorator<void, true>({ transform: () => true });

const MEMORY = 'memory';

/** What a request to the REST API or to MCP takes of the memory budget. */
export const memoryOf = (request: FastifyRequest): RequestMemory | undefined => request.getDecorator(MEMORY);

const hasBody = (method: RouteOptions['method']): boolean => method !== 'GET' && method !== 'HEAD';

/**
 * Reads the REST API's bodies as the A2A bindings read theirs: after the token is checked, within the same limits. An
 * interceptor could do the same, but Nest would then pass every request through an Observable and an async resource.
 */
@Injectable()
export class BodyGuard implements CanActivate {
  constructor(
    host: HttpAdapterHost,
    private readonly tokens: JwtGuard,
    private readonly reflector: Reflector,
    private readonly settings: Settings,
  ) {
    // Nest adds the routes before any lifecycle hook runs.
    host.init$.subscribe(() => {
      host.httpAdapter
        .getInstance<FastifyInstance>()
        .decorateRequest(MEMORY)
        .addHook('onRoute', (route) => {
          if (isApiPath(route.url)) this.setUp(route);
        });
    });
  }

  canActivate(context: ExecutionContext): true | Promise<true> {
    if (context.getType() !== 'http') return true;
    const request = context.getArgByIndex<FastifyRequest>(0);
    return isApiPath(request.routeOptions.url ?? '') ? this.admit(context, request) : true;
  }

  private setUp(route: RouteOptions): void {
    if (hasBody(route.method)) route.onRequest = [route.onRequest ?? [], setBodyAsideHook].flat();
    const { handler } = route;
    const { settings } = this;
    route.handler = async function (request, reply) {
      try {
        await handler.call(this, request, reply);
      } finally {
        releaseOnceSent(memoryOf(request), reply, settings);
      }
    };
  }

  private async admit(context: ExecutionContext, request: FastifyRequest): Promise<true> {
    // A global guard comes before the route's own.
    await this.tokens.canActivate(context);
    const memory = chargeRequest(isAdmitted(context) ? callerOf(request) : UNIDENTIFIED, this.settings);
    request.setDecorator(MEMORY, memory);
    if (hasBody(request.method) && !this.reflector.get(StreamedBody, context.getHandler()))
      request.body = await this.read(request, memory, this.reflector.get(BytesBody, context.getHandler()));
    return true;
  }

  private async read(request: FastifyRequest, memory: RequestMemory, mostBytes?: number): Promise<unknown> {
    if (mostBytes) return readBody(request.raw, mostBytes, memory, this.settings);
    const body = (await readJson(request as Parameters<typeof readJson>[0], memory, this.settings)) ?? {};
    checkJsonLimits(body, this.settings.MAX_JSON_DEPTH);
    return body;
  }
}
