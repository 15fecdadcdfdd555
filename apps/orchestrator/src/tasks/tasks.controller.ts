import { Body, Get, Param, Post, Query } from '@nestjs/common';
import { pageSchema, taskDetailSchema, taskSummarySchema } from '#api';
import { type Caller, CurrentCaller, RequireAnyScope, TracedCaller } from '#auth';
import type { RequestContext } from '#runtime';
import { ApiController, Operation } from '../api/operation.js';
import { ApiContext } from '../runs/api-context.js';
import { taskId, taskRetrySchema, tasksQuery, type TasksQuery } from './tasks.schemas.js';
import { TasksService } from './tasks.service.js';

const Id = () => Param('id', { schema: taskId });

@ApiController('Tasks', 'tasks')
@RequireAnyScope('admin', 'operator')
export class TasksController {
  constructor(private readonly tasks: TasksService) {}

  @Get()
  @Operation({
    summary: 'List tasks',
    description: "The tasks of every app, newest first. An admin sees one tenant's, and an operator sees all.",
    response: pageSchema(taskSummarySchema),
  })
  list(@CurrentCaller() caller: Caller, @Query({ schema: tasksQuery }) query: TasksQuery) {
    return this.tasks.list(caller, query);
  }

  @Get(':id')
  @Operation({
    summary: 'Get a task',
    description: "A task of any app, with its steps and calls. Only its tenant's admins see its content.",
    response: taskDetailSchema,
  })
  get(@ApiContext() context: RequestContext, @Id() id: string) {
    return this.tasks.get(context, id);
  }

  @Post(':id/cancel')
  @Operation({
    summary: "Cancel anyone's task",
    description: 'The audit log names you. A task that has ended gives 409.',
    response: taskSummarySchema,
  })
  cancel(@TracedCaller() caller: Caller, @ApiContext() { memory }: RequestContext, @Id() id: string) {
    return this.tasks.cancel(caller, memory, id);
  }

  @Post(':id/retry')
  @Operation({
    summary: "Retry anyone's task",
    description:
      "Gives the retry, which runs as the task's owner. Asking again gives the same one. A step that may have acted and is not safe to repeat gives 409, unless the retry is forced.",
    response: taskSummarySchema,
  })
  retry(
    @TracedCaller() caller: Caller,
    @ApiContext() { memory }: RequestContext,
    @Id() id: string,
    @Body({ schema: taskRetrySchema }) { force }: { force: boolean },
  ) {
    return this.tasks.retry(caller, memory, id, force);
  }
}
