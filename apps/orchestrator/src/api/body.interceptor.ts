import { type CallHandler, type ExecutionContext, Injectable, type NestInterceptor } from '@nestjs/common';
import { HttpAdapterHost, Reflector } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest, onRequestHookHandler } from 'fastify';
import { finalize } from 'rxjs';
import { chargeRequest, type HttpResponse, readBody, readJson, releaseOnceSent, setBodyAside } from '#a2a';
import { callerOf, isAdmitted, UNIDENTIFIED } from '#auth';
import type { RequestMemory } from '#capacity';
import { Settings } from '#config';
import { checkJsonLimits } from '#protocol';
import { isApiPath } from './paths.js';

/** Gives a route its body as it was sent, whatever its media type, up to so many bytes. */
export const BytesBody = Reflector.createDecorator<number>();

/** Leaves a route's body unread, for it to stream. */
export const StreamedBody = Reflector.createDecorator<void, true>({ transform: () => true });

const memories = new WeakMap<FastifyRequest, RequestMemory>();

/** What a request to the REST API or to MCP takes of the memory budget. */
export const memoryOf = (request: FastifyRequest): RequestMemory | undefined => memories.get(request);

/** Reads the REST API's bodies as the A2A bindings read theirs: after the token is checked, within the same limits. */
@Injectable()
export class BodyInterceptor implements NestInterceptor {
  private readonly unread = new WeakSet<FastifyRequest>();

  constructor(
    host: HttpAdapterHost,
    private readonly reflector: Reflector,
    private readonly settings: Settings,
  ) {
    const setAside: onRequestHookHandler = (request, _reply, done) => {
      setBodyAside(request.raw.headers);
      this.unread.add(request);
      done();
    };
    // Nest adds the routes before any lifecycle hook runs.
    host.init$.subscribe(() => {
      host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', (route) => {
        if (!isApiPath(route.url) || route.method === 'GET' || route.method === 'HEAD') return;
        route.onRequest = [route.onRequest ?? [], setAside].flat();
      });
    });
  }

  async intercept(context: ExecutionContext, next: CallHandler) {
    if (context.getType() !== 'http') return next.handle();
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    if (!isApiPath(request.routeOptions.url ?? '')) return next.handle();
    const memory = chargeRequest(isAdmitted(context) ? callerOf(request) : UNIDENTIFIED, this.settings);
    const release = () => releaseOnceSent(memory, context.switchToHttp().getResponse<HttpResponse>(), this.settings);
    memories.set(request, memory);
    try {
      if (this.unread.has(request) && !this.reflector.get(StreamedBody, context.getHandler()))
        request.body = await this.read(request, memory, this.reflector.get(BytesBody, context.getHandler()));
    } catch (error) {
      release();
      throw error;
    }
    return next.handle().pipe(finalize(release));
  }

  private async read(request: FastifyRequest, memory: RequestMemory, mostBytes?: number): Promise<unknown> {
    if (mostBytes) return readBody(request.raw, mostBytes, memory, this.settings);
    const body = (await readJson(request as Parameters<typeof readJson>[0], memory, this.settings)) ?? {};
    checkJsonLimits(body, this.settings.MAX_JSON_DEPTH);
    return body;
  }
}
