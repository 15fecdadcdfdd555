import { applyDecorators, Body, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiExtension, ApiHeader, ApiProduces } from '@nestjs/swagger';
import type { z } from 'zod';
import { type HttpResponse, lastEventId, sendEvents } from '#a2a';
import { type Routing, routingSchema, type Run, runFrameSchema, runSchema } from '#api';
import { RequireScopes } from '#auth';
import { Settings } from '#config';
import { Meters } from '#model';
import { type RequestContext, TaskService } from '#runtime';
import { ApiController, Operation } from '../api/operation.js';
import { problemOf } from '../api/problem.js';
import { ORCHESTRATOR } from '../names.js';
import { RequestRouter } from '../planning/request-router.js';
import { ApiContext } from './api-context.js';
import { type Ask, askSchema, followSchema, type Retry, retrySchema, routeSchema, runId } from './requests.schemas.js';
import { runEvents } from './run-events.js';
import { IDEMPOTENCY_KEY, RunsService } from './runs.service.js';

export const Idempotent = () =>
  ApiHeader({ name: IDEMPOTENCY_KEY, required: false, description: 'The same key and request give the same run.' });

const Resumable = () =>
  applyDecorators(
    ApiProduces('text/event-stream'),
    ApiHeader({ name: 'Last-Event-ID', required: false, description: 'Continues after this event.' }),
  );

@ApiController('Runs')
@RequireScopes('a2a')
export class RunsController {
  constructor(
    private readonly runs: RunsService,
    private readonly router: RequestRouter,
    private readonly meters: Meters,
    private readonly tasks: TaskService,
    private readonly settings: Settings,
  ) {}

  @Post('ask')
  @ApiExtension('x-leading', true)
  @Idempotent()
  @Operation({
    summary: 'Ask, or answer a question',
    description:
      'Routes a request and runs it. If the run comes back `input-required`, its `answer` is a question: send `{ "taskId": "…", "text": "…" }` with the run\'s `taskId`. To follow up, send its `contextId`. The status is 200 whatever the state of the run.',
    response: runSchema,
  })
  ask(@ApiContext() context: RequestContext, @Body({ schema: askSchema }) ask: Ask): Promise<Run> {
    return this.runs.ask(context, ask);
  }

  @Post('route')
  @Operation({
    summary: 'See where a request would go',
    description: 'Runs nothing. Where the orchestrator would ask first, `selected` holds the likeliest option.',
    response: routingSchema,
  })
  async route(
    @ApiContext() { caller }: RequestContext,
    @Body({ schema: routeSchema }) { text }: z.infer<typeof routeSchema>,
  ): Promise<Routing> {
    const routing = await this.meters.chargingUser(caller, ORCHESTRATOR, () => this.router.route({ caller }, text));
    const likeliest = routing.questions.flatMap(({ options }) => options.slice(0, 1));
    return { ...routing, selected: [...routing.selected, ...likeliest] };
  }

  @Get('runs/:taskId')
  @Operation({ summary: 'Get a run', description: 'One of your own runs, as it stands.', response: runSchema })
  get(@ApiContext() context: RequestContext, @Param('taskId', { schema: runId }) id: string): Promise<Run> {
    return this.runs.get(context, id);
  }

  @Get('runs/:taskId/events')
  @Resumable()
  @Operation({
    summary: 'Follow a run',
    description:
      'Server-sent events, from the start of the run. The last is of the type `run`, and comes when the run has ended or has a question.',
    response: runFrameSchema,
  })
  async events(
    @ApiContext() context: RequestContext,
    @Param('taskId', { schema: runId }) id: string,
    @Query({ schema: followSchema }) { until }: z.infer<typeof followSchema>,
    @Res() response: HttpResponse,
  ): Promise<void> {
    const events = await runEvents(
      this.tasks,
      context,
      id,
      lastEventId(context.header('last-event-id')),
      until === 'wait',
      (record) => this.runs.view(record),
    );
    await sendEvents(
      response,
      events,
      { result: (event) => event, error: ({ codes, message }) => problemOf(codes.http, message) },
      this.settings,
    );
  }

  @Post('runs/:taskId/cancel')
  @Operation({
    summary: 'Cancel a run',
    description: 'Also cancels its steps that are under way. A run that has ended gives 409.',
    response: runSchema,
  })
  cancel(@ApiContext() context: RequestContext, @Param('taskId', { schema: runId }) id: string): Promise<Run> {
    return this.runs.cancel(context, id);
  }

  @Post('runs/:taskId/retry')
  @Operation({
    summary: 'Retry a failed run',
    description:
      'Starts a new run that keeps the finished steps and does the rest. Asking again gives that same new run. A step that may have acted and is not safe to repeat gives 409, unless the retry is forced.',
    response: runSchema,
  })
  retry(
    @ApiContext() context: RequestContext,
    @Param('taskId', { schema: runId }) id: string,
    @Body({ schema: retrySchema }) retry: Retry,
  ): Promise<Run> {
    return this.runs.retry(context, id, retry);
  }
}
