import { randomUUID } from 'node:crypto';
import { ConflictException, Injectable, UnprocessableEntityException } from '@nestjs/common';
import { z } from 'zod';
import type { Run } from '#api';
import { Settings } from '#config';
import { A2aError, type Message, type Part, requestSchemas } from '#protocol';
import { type RequestContext, TaskService } from '#runtime';
import { invalidRequest } from '../api/validation.pipe.js';
import type { Ask, Retry } from './requests.schemas.js';
import { runView } from './run-view.js';

export const IDEMPOTENCY_KEY = 'Idempotency-Key';

/** Translates the REST API's requests into messages to the orchestrator, and its tasks into runs. */
@Injectable()
export class RunsService {
  /** What an A2A binding would check, under the names that this API uses. */
  private readonly limits;

  constructor(
    private readonly tasks: TaskService,
    settings: Settings,
  ) {
    const { identifier, part } = requestSchemas(settings);
    const name = identifier.pipe(z.string().min(1, 'is empty')).nullish();
    const files = z
      .array(part)
      .max(settings.MAX_PARTS - 2)
      .optional();
    this.limits = z.object({ [IDEMPOTENCY_KEY]: name, taskId: name, contextId: name, files });
  }

  async ask(context: RequestContext, { text, data, skill, agent, wait, ...rest }: Ask): Promise<Run> {
    const checked = this.limits.safeParse({ ...rest, [IDEMPOTENCY_KEY]: context.header('idempotency-key') });
    if (checked.error) throw invalidRequest(checked.error.issues);
    const { [IDEMPOTENCY_KEY]: key, taskId, contextId, files = [] } = checked.data;
    const parts: Part[] = [...(text ? [{ text }] : []), ...(data === undefined ? [] : [{ data }]), ...files];
    const message: Message = {
      messageId: key ?? randomUUID(),
      role: 'ROLE_USER',
      parts,
      taskId: taskId ?? undefined,
      contextId: contextId ?? undefined,
      metadata: (skill ?? agent) ? { skill, agent } : undefined,
    };
    return this.submit(context, message, wait).catch((error: unknown) => {
      if (!(error instanceof A2aError && error.details.field === 'message.messageId')) throw error;
      throw new UnprocessableEntityException(`This ${IDEMPOTENCY_KEY} was used for a different request`);
    });
  }

  async get(context: RequestContext, id: string): Promise<Run> {
    return runView(await this.tasks.read(context, id));
  }

  async cancel(context: RequestContext, id: string): Promise<Run> {
    await this.tasks.cancel(context, { id });
    return this.get(context, id);
  }

  async retry(context: RequestContext, id: string, { force, wait }: Retry): Promise<Run> {
    const { state } = await this.tasks.locate(context, id);
    if (state !== 'failed') throw new ConflictException(`Only a failed run can be retried, and this one is ${state}`);
    const metadata = { retryOf: id, force };
    return this.submit(context, { messageId: randomUUID(), role: 'ROLE_USER', parts: [], metadata }, wait);
  }

  private async submit(context: RequestContext, message: Message, wait: boolean): Promise<Run> {
    return runView(await this.tasks.submit(context, { message, configuration: { returnImmediately: !wait } }));
  }
}
