import { randomUUID } from 'node:crypto';
import { ConflictException, Injectable, UnprocessableEntityException } from '@nestjs/common';
import type { Run } from '#api';
import { A2aError, type Message, type Part } from '#protocol';
import { Interventions, passedOn, type RequestContext, type TaskRecord, TaskService } from '#runtime';
import { invalidRequest } from '../api/validation.pipe.js';
import { UsageService } from '../usage/usage.service.js';
import type { Ask, Retry } from './requests.schemas.js';
import { runView } from './run-view.js';

export const IDEMPOTENCY_KEY = 'Idempotency-Key';

/** Translates the REST API's requests into messages to the orchestrator, and its tasks into runs. */
@Injectable()
export class RunsService {
  constructor(
    private readonly tasks: TaskService,
    private readonly interventions: Interventions,
    private readonly usage: UsageService,
  ) {}

  async ask(context: RequestContext, ask: Ask): Promise<Run> {
    const { text, data, files = [], skill, agent, taskId, contextId, metadata, wait } = ask;
    const key = context.header('idempotency-key');
    // A2A would read an empty name as none, and start something new.
    const empty = Object.entries({ [IDEMPOTENCY_KEY]: key, taskId, contextId }).filter(([, name]) => name === '');
    if (empty.length > 0) throw invalidRequest(empty.map(([field]) => ({ path: [field], message: 'is empty' })));
    const content: Part[] = [...(text ? [{ text }] : []), ...(data === undefined ? [] : [{ data }])];
    const message: Message = {
      messageId: key ?? randomUUID(),
      role: 'ROLE_USER',
      parts: [...content, ...files],
      taskId: taskId ?? undefined,
      contextId: contextId ?? undefined,
      metadata: (skill ?? agent) ? { skill, agent } : taskId ? passedOn(metadata) : undefined,
    };
    return this.submit(context, message, wait).catch((error: unknown) => {
      const { field, issues } = error instanceof A2aError ? error.details : {};
      if (issues)
        throw invalidRequest(issues.map((issue) => ({ ...issue, path: pathInAsk(issue.path, content.length) })));
      if (field !== 'message.messageId') throw error;
      throw new UnprocessableEntityException(`This ${IDEMPOTENCY_KEY} was used for a different request`);
    });
  }

  async get(context: RequestContext, id: string): Promise<Run> {
    const record = await this.tasks.read(context, id);
    return { ...(await this.view(record)), retriedBy: await this.interventions.retriedBy(record) };
  }

  async cancel(context: RequestContext, id: string): Promise<Run> {
    return runView(await this.tasks.cancel(context, { id }));
  }

  async retry(context: RequestContext, id: string, { force, wait }: Retry): Promise<Run> {
    const { state } = await this.tasks.locate(context, id);
    if (state !== 'failed') throw new ConflictException(`Only a failed run can be retried, and this one is ${state}`);
    // A message needs a part, although a retry takes those of the failed run.
    const metadata = { retryOf: id, force };
    return this.submit(context, { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: '' }], metadata }, wait);
  }

  async view(record: TaskRecord): Promise<Run> {
    const run = runView(record);
    run.usage = await this.usage.ofRun(record.row);
    return run;
  }

  private async submit(context: RequestContext, message: Message, wait: boolean): Promise<Run> {
    return this.view(await this.tasks.submit(context, { message, configuration: { returnImmediately: !wait } }));
  }
}

/** The path of a message's field, under the names that this API uses. */
function pathInAsk([, field, index, ...rest]: PropertyKey[], firstFile: number): PropertyKey[] {
  if (field !== 'parts') return [field === 'messageId' ? IDEMPOTENCY_KEY : field!];
  return index === undefined ? ['files'] : ['files', Number(index) - firstFile, ...rest];
}
