import { type ArgumentsHost, Catch, HttpException, Inject, Logger } from '@nestjs/common';
import { BaseExceptionFilter } from '@nestjs/core';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '#a2a';
import type { Problem } from '#api';
import { isUnavailable } from '#persistence';
import { A2aError } from '#protocol';
import { Metrics } from '#telemetry';
import { isApiPath } from './paths.js';
import { InvalidRequest, problemOf } from './problem.js';

/** Words every error under `/api` and `/mcp` as a problem document, also those raised before a route is found. */
@Catch()
export class ProblemFilter extends BaseExceptionFilter {
  private readonly logger = new Logger('Api');
  @Inject() private readonly metrics!: Metrics;

  override catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    if (!isApiPath(http.getRequest<FastifyRequest>().url)) return super.catch(error, host);
    const problem = this.describe(error);
    this.metrics.refusals.inc({ binding: 'api', status: problem.status });
    const reply = http.getResponse<FastifyReply>();
    if (reply.raw.headersSent) return void reply.raw.destroy();
    if (problem.status === 503) reply.header('retry-after', 1);
    reply.status(problem.status).type('application/problem+json').send(problem);
  }

  private describe(error: unknown): Problem {
    if (error instanceof InvalidRequest) return problemOf(400, error.message, error.mistakes);
    if (error instanceof HttpException) return problemOf(error.getStatus(), error.message);
    if (error instanceof A2aError || error instanceof Refusal) {
      const { api, http } = Refusal.of(error).codes;
      return problemOf(api ?? http, error.message);
    }
    if (isUnavailable(error)) return problemOf(503, 'The database is unavailable');
    if (this.isHttpError(error) && error.statusCode < 500) return problemOf(error.statusCode, error.message);
    this.logger.error(error);
    return problemOf(500, 'The request failed. The reason is in the server log.');
  }
}
