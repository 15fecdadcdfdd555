import { Get, NotFoundException, Param, Query } from '@nestjs/common';
import { type Page, pageSchema, type TaskDetail, taskDetailSchema, type TaskSummary, taskSummarySchema } from '#api';
import { type Caller, CurrentCaller, hasScope, RequireAnyScope } from '#auth';
import { Database, TaskSearchRepository } from '#persistence';
import { type RequestContext, TaskLog } from '#runtime';
import { ApiController, Operation } from '../api/operation.js';
import { pageOf } from '../api/page.js';
import { tenantFor } from '../identity/tenancy.js';
import { ApiContext } from '../runs/api-context.js';
import { detailView, summaryView, withoutContent } from './task-views.js';
import { taskId, tasksQuery, type TasksQuery } from './tasks.schemas.js';

@ApiController('Tasks', 'tasks')
@RequireAnyScope('admin', 'operator')
export class TasksController {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskSearchRepository,
    private readonly taskLog: TaskLog,
  ) {}

  @Get()
  @Operation({
    summary: 'List tasks',
    description: "The tasks of every app, newest first. An admin sees one tenant's, and an operator sees all.",
    response: pageSchema(taskSummarySchema),
  })
  async list(
    @CurrentCaller() caller: Caller,
    @Query({ schema: tasksQuery }) query: TasksQuery,
  ): Promise<Page<TaskSummary>> {
    const { limit, cursor, owner, tenant, ...filter } = query;
    const search = { ...filter, tenant: tenantFor(caller, tenant), subject: owner, before: cursor };
    const found = await this.database.readFor(caller, () => this.tasks.search(search, limit + 1));
    return pageOf(found.map(summaryView), limit, ({ id }) => id);
  }

  @Get(':id')
  @Operation({
    summary: 'Get a task',
    description: "A task of any app, with the calls that it made. Only its tenant's admins see its content.",
    response: taskDetailSchema,
  })
  async get(
    @ApiContext() { caller, memory }: RequestContext,
    @Param('id', { schema: taskId }) id: string,
  ): Promise<TaskDetail> {
    const [task] = await this.database.readFor(caller, () => this.tasks.search({ id, tenant: tenantFor(caller) }, 1));
    if (!task) throw new NotFoundException('Task not found');
    const detail = detailView(task, await this.taskLog.load(task, task.seq, memory?.loading));
    return task.tenant === caller.tenant && hasScope(caller, 'admin') ? detail : withoutContent(task, detail);
  }
}
