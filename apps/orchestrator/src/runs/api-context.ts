import { createParamDecorator } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { callerOf } from '#auth';
import type { RequestContext } from '#runtime';
import { memoryOf } from '../api/body.guard.js';
import { ORCHESTRATOR } from '../names.js';

/** The request, as the task service knows one from any binding. */
export const ApiContext = createParamDecorator((_: undefined, host): RequestContext => {
  const request = host.switchToHttp().getRequest<FastifyRequest>();
  const header = (name: string) => request.headers[name]?.toString();
  return { agent: ORCHESTRATOR, caller: callerOf(request), binding: 'api', header, memory: memoryOf(request) };
});
