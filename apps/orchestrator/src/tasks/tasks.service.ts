import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import type { Page, TaskDetail, TaskSummary } from '#api';
import { AuditLog } from '#audit';
import { type Caller, hasScope } from '#auth';
import { Database, type FoundTask, RunIndexRepository, TaskSearchRepository } from '#persistence';
import { isTerminal } from '#protocol';
import { Interventions, LogReader, type RequestContext } from '#runtime';
import { pageOf } from '../api/page.js';
import { tenantFor } from '../identity/tenancy.js';
import { ORCHESTRATOR } from '../names.js';
import { requestIn, shortened } from '../runs/request-text.js';
import { searchFor } from '../runs/run-terms.js';
import { detailView, summaryView, withoutContent } from './task-views.js';
import type { TasksQuery } from './tasks.schemas.js';

const LONGEST_PREVIEW = 200;

/** Only a tenant's own admins read what was said in it. */
const tenantReadBy = (caller: Caller) => (hasScope(caller, 'admin') ? caller.tenant : undefined);

/** Everyone's tasks, for admins and operators. */
@Injectable()
export class TasksService {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskSearchRepository,
    private readonly index: RunIndexRepository,
    private readonly logReader: LogReader,
    private readonly interventions: Interventions,
    private readonly audit: AuditLog,
  ) {}

  async list(
    caller: Caller,
    { limit, cursor, owner, tenant, q, calls, ...filter }: TasksQuery,
  ): Promise<Page<TaskSummary>> {
    const within = { tenant: tenantFor(caller, tenant), subject: owner };
    const reads = tenantReadBy(caller);
    const search = { ...filter, ...searchFor({ q, calls }, { within, reads }), ...within, before: cursor };
    const found = await this.database.readFor(caller, () => this.tasks.search(search, limit + 1));
    const previews = await this.index.previews(found.filter(({ agent }) => agent === ORCHESTRATOR).map(({ id }) => id));
    const summaries = found.map((task) => {
      const preview = previews.get(task.id);
      const request =
        preview && task.tenant === reads ? shortened(requestIn(preview.opening), LONGEST_PREVIEW) : undefined;
      return { ...summaryView(task), request, skills: preview?.skills };
    });
    return pageOf(summaries, limit, ({ id }) => id);
  }

  async get({ caller, memory }: RequestContext, id: string): Promise<TaskDetail> {
    const task = await this.find(caller, id);
    const record = await this.logReader.load(task, task.seq, memory?.loading);
    const detail = detailView(task, record, await this.interventions.retriedBy(record));
    return task.tenant === tenantReadBy(caller) ? detail : withoutContent(task, detail);
  }

  /** The request is recorded first, so that no crash leaves a change whose author is unknown. */
  async cancel(caller: Caller, memory: RequestContext['memory'], id: string): Promise<TaskSummary> {
    const task = await this.find(caller, id);
    if (isTerminal(task.state)) throw new ConflictException(`The task is already ${task.state}`);
    await this.record('cancel.requested', caller, task);
    await this.interventions.cancel(task, memory);
    return summaryView(await this.find(caller, id));
  }

  async retry(caller: Caller, memory: RequestContext['memory'], id: string, force: boolean): Promise<TaskSummary> {
    const task = await this.find(caller, id);
    await this.record('retry.requested', caller, task, { force });
    return summaryView(
      await this.find(
        caller,
        await this.interventions.retry(await this.logReader.load(task, task.seq, memory?.loading), force),
      ),
    );
  }

  private async find(caller: Caller, id: string): Promise<FoundTask> {
    const [task] = await this.database.readFor(caller, () => this.tasks.search({ id, tenant: tenantFor(caller) }, 1));
    if (!task) throw new NotFoundException('Task not found');
    return task;
  }

  private record(
    action: string,
    caller: Caller,
    { id, tenant, agent, subject }: FoundTask,
    detail?: object,
  ): Promise<void> {
    return this.audit.record({ action, caller, tenant, agent, taskId: id, detail: { owner: subject, ...detail } });
  }
}
