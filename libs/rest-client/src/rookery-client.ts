import type * as Api from '#api';
import { runEvents, type StreamOptions } from './run-events.js';
import { type CallOptions, newKey, path, type Query, Transport } from './transport.js';

type Filter<Name extends string = never> = Partial<Record<Name | 'cursor', string>> & { limit?: number };
type TaskFilter = Filter<
  'q' | 'calls' | 'agent' | 'skill' | 'state' | 'owner' | 'tenant' | 'contextId' | 'traceId' | 'since'
>;
type AuditFilter = Filter<
  'q' | 'taskId' | 'traceId' | 'action' | 'agent' | 'subject' | 'tenant' | 'since' | 'until' | 'order'
>;

/** For a POST whose repeat gives what the first gave. */
const REPEATABLE = { repeatable: true };

/**
 * The orchestrator's REST API, for Node and browsers.
 *
 * @example
 * ```ts
 * const rookery = new RookeryClient({ url: 'https://rookery.example.com', token });
 * const { answer } = await rookery.ask({ text: 'Where is my order?' });
 * ```
 */
export class RookeryClient extends Transport {
  /** Routes a request and runs it, or with `taskId` answers a question. */
  ask(request: Api.AskRequest, options?: CallOptions): Promise<Api.Run> {
    return this.start('/ask', request, options);
  }

  /** Like `ask`, but gives the events of the run. The last holds the whole run. */
  async *stream(request: Omit<Api.AskRequest, 'wait'>, options: CallOptions & StreamOptions = {}) {
    const { taskId } = await this.ask({ ...request, wait: false }, options);
    yield* this.runs.events(taskId, options);
  }

  /** Where a request would go. Runs nothing. */
  route(text: string): Promise<Api.Routing> {
    return this.post('/route', { text }, REPEATABLE);
  }

  readonly runs = {
    list: this.lister<Api.RunSummary, Filter<'q' | 'calls' | 'state' | 'contextId'>>('/runs'),
    get: this.getter<Api.Run>('/runs'),
    events: (taskId: string, options?: StreamOptions) => runEvents(this, taskId, options),
    cancel: (taskId: string) => this.post<Api.Run>(path`/runs/${taskId}/cancel`),
    retry: (taskId: string, request?: { force?: boolean; wait?: boolean }) =>
      this.post<Api.Run>(path`/runs/${taskId}/retry`, request, REPEATABLE),
  };

  readonly conversations = {
    list: this.lister<Api.ConversationSummary>('/conversations'),
    get: (contextId: string, page?: Filter, options?: CallOptions) =>
      this.get<Api.Conversation>(path`/conversations/${contextId}`, page, options),
  };

  /** Everyone's, for admins and operators. */
  readonly tasks = {
    list: this.lister<Api.TaskSummary, TaskFilter>('/tasks'),
    get: this.getter<Api.TaskDetail>('/tasks'),
    cancel: (id: string) => this.post<Api.TaskSummary>(path`/tasks/${id}/cancel`),
    retry: (id: string, request?: { force?: boolean }) =>
      this.post<Api.TaskSummary>(path`/tasks/${id}/retry`, request, REPEATABLE),
    undo: (id: string) => this.post<void>(path`/tasks/${id}/undo`),
  };

  readonly approvals = {
    list: this.lister<Api.Approval>('/approvals'),
    decide: (id: string, decision: { approve: boolean; comment?: string }) =>
      this.post<Api.DecidedApproval>(path`/approvals/${id}`, decision, REPEATABLE),
  };

  readonly schedules = {
    list: this.lister<Api.Schedule>('/schedules'),
    get: this.getter<Api.Schedule>('/schedules'),
    save: (name: string, body: Api.ScheduleRequest) =>
      this.json<Api.Schedule>('PUT', path`/schedules/${name}`, { body }),
    pause: (name: string, paused = true) =>
      this.json<Api.Schedule>('PATCH', path`/schedules/${name}`, { body: { paused } }),
    delete: this.deleter('/schedules'),
  };

  readonly budgets = {
    list: this.lister<Api.Budget>('/budgets'),
    get: this.getter<Api.Budget>('/budgets'),
    save: (name: string, body: Omit<Api.Budget, 'name' | 'spent'>) =>
      this.json<Api.Budget>('PUT', path`/budgets/${name}`, { body }),
    delete: this.deleter('/budgets'),
  };

  readonly usage = (
    filter?: Filter<'by' | 'since' | 'until' | 'subject' | 'agent' | 'model' | 'runId' | 'taskId' | 'tenant'>,
    options?: CallOptions,
  ) => this.get<Api.UsageReport>('/usage', filter, options);

  /** A definition is an object, or the text of a YAML or JSON file. */
  readonly workflows = {
    list: this.lister<Api.WorkflowSummary>('/workflows'),
    get: this.getter<Api.Workflow>('/workflows'),
    versions: (name: string, page?: Filter) =>
      this.get<Api.Page<Api.WorkflowVersion>>(path`/workflows/${name}/versions`, page),
    version: (name: string, version: number) => this.get<Api.Workflow>(path`/workflows/${name}/versions/${version}`),
    check: (name: string, definition: string | object, options?: CallOptions) =>
      this.post<Api.Workflow>(path`/workflows/${name}/check`, fileOf(definition), { ...options, ...REPEATABLE }),
    save: (name: string, definition: string | object) =>
      this.json<Api.Workflow>('PUT', path`/workflows/${name}`, { body: fileOf(definition) }),
    run: (name: string, request: Api.WorkflowRunRequest = {}, options?: CallOptions) =>
      this.start(path`/workflows/${name}/runs`, request, options),
    delete: this.deleter('/workflows'),
  };

  readonly agents = {
    list: this.lister<Api.Agent, Filter<'q' | 'skill'>>('/agents'),
    get: this.getter<Api.Agent>('/agents'),
    register: (registration: { url: string } & Record<string, unknown>, options?: CallOptions) =>
      this.post<Api.Agent>('/agents', registration, options),
    update: (name: string, body: Record<string, unknown>) =>
      this.json<Api.Agent>('PATCH', path`/agents/${name}`, { body }),
    delete: this.deleter('/agents'),
  };

  readonly files = {
    /** Its `url` goes into a request's `files`. An upload that no task uses is deleted. */
    upload: (file: Blob, filename?: string, options?: CallOptions) =>
      this.post<Api.UploadedFile>('/files', file, { ...options, ...REPEATABLE, query: { filename } }),
    /** Only the id is taken from the URL, so the token goes to no other server. */
    download: (url: string, options?: CallOptions) =>
      this.request('GET', path`/files/${url.split('/').at(-1)!}`, options),
  };

  readonly audit = {
    list: this.lister<Api.AuditEntry, AuditFilter>('/audit'),
    export: (query: AuditFilter & { format?: 'jsonl' | 'csv' } = {}) => this.request('GET', '/audit/export', { query }),
  };

  private start(path: string, request: object, options?: CallOptions): Promise<Api.Run> {
    return this.post(path, request, { ...options, idempotencyKey: options?.idempotencyKey ?? newKey() });
  }

  private lister<Item, Given extends Query = Filter>(base: string) {
    return (filter?: Given, options?: CallOptions) => this.get<Api.Page<Item>>(base, filter, options);
  }

  private getter<Item>(base: string) {
    return (id: string, options?: CallOptions) => this.get<Item>(base + path`/${id}`, {}, options);
  }

  private deleter(base: string) {
    return (id: string) => this.json<void>('DELETE', base + path`/${id}`);
  }
}

function fileOf(definition: string | object): object {
  return typeof definition === 'string' ? new Blob([definition], { type: 'application/yaml' }) : definition;
}
