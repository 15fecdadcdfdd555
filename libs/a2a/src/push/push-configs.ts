import { Injectable } from '@nestjs/common';
import { v5 as uuidOf } from 'uuid';
import { SecretBox } from '#auth';
import { Settings } from '#config';
import { type NewPushConfig, PushRepository } from '#persistence';
import {
  A2aError,
  invalidParams,
  type ProtocolVersion,
  type PushConfig,
  type PushConfigPage,
  type TaskPushNotificationConfig,
} from '#protocol';
import { type RequestContext, TaskService } from '#runtime';
import { PushScheduler } from './push-scheduler.js';
import { decryptWebhook, encryptWebhook } from './webhook.js';

/** A webhook is posted to in the version of the request that made it. */
type VersionedContext = RequestContext & { version: ProtocolVersion };

/** A2A's four operations on a task's webhooks. Whoever may see the task may use them. */
@Injectable()
export class PushConfigs {
  constructor(
    private readonly settings: Settings,
    private readonly tasks: TaskService,
    private readonly repository: PushRepository,
    private readonly scheduler: PushScheduler,
    private readonly box: SecretBox,
  ) {}

  /** Readies a webhook to be committed with a message. `taskId` is the task that the message answers, if any. */
  async prepare(
    context: VersionedContext,
    config: TaskPushNotificationConfig,
    taskId?: string,
  ): Promise<NewPushConfig> {
    const webhook = this.encrypt(config, context.version);
    if (taskId) {
      const task = await this.tasks.locate(context, taskId);
      if (!(await this.repository.hasRoom(task.id, webhook.id, this.settings.MAX_PUSH_CONFIGS))) {
        throw this.tooMany('configuration.taskPushNotificationConfig');
      }
    }
    this.scheduler.expectWork();
    return webhook;
  }

  async create(
    context: VersionedContext,
    config: TaskPushNotificationConfig & { taskId: string },
  ): Promise<PushConfig> {
    const task = await this.tasks.locate(context, config.taskId);
    const webhook = this.encrypt(config, context.version);
    const saved = await this.repository.save(task.id, webhook, this.settings.MAX_PUSH_CONFIGS, context.caller.actors);
    if (!saved) throw this.tooMany('taskId');
    this.scheduler.watch(task.id);
    this.scheduler.expectWork();
    return this.describe(task.id, webhook);
  }

  /** Without an id, the task's first. */
  async get(context: RequestContext, { taskId, id }: { taskId: string; id?: string }): Promise<PushConfig> {
    const { configs } = await this.list(context, { taskId });
    const config = configs.find((candidate) => id === undefined || candidate.id === id);
    if (!config) throw new A2aError('TaskNotFound', 'The task has no such push notification config');
    return config;
  }

  async list(
    context: RequestContext,
    { taskId, pageSize, pageToken }: { taskId: string; pageSize?: number; pageToken?: string },
  ): Promise<PushConfigPage> {
    const task = await this.tasks.locate(context, taskId);
    const stored = await this.repository.list(task.id, pageToken);
    const configs = stored.slice(0, pageSize || undefined).map((webhook) => this.describe(task.id, webhook));
    return { configs, nextPageToken: (configs.length < stored.length && configs.at(-1)?.id) || '' };
  }

  async delete(
    context: RequestContext,
    { taskId, id }: { taskId: string; id: string },
  ): Promise<Record<string, never>> {
    const task = await this.tasks.locate(context, taskId);
    await this.repository.delete(task.id, id, context.caller.actors);
    return {};
  }

  /** Without an id a webhook gets its URL's, so registering it again replaces it. */
  private encrypt(config: TaskPushNotificationConfig, version: ProtocolVersion): NewPushConfig {
    if (!this.box.available)
      throw new A2aError('PushNotificationNotSupported', 'This agent has no key to store webhooks with');
    return {
      id: config.id ?? uuidOf(Buffer.from(config.url), uuidOf.URL),
      version,
      encrypted: encryptWebhook(this.box, config),
    };
  }

  private tooMany(field: string): A2aError {
    return invalidParams(field, `a task may have at most ${this.settings.MAX_PUSH_CONFIGS} webhooks`);
  }

  private describe(taskId: string, { id, encrypted }: NewPushConfig): PushConfig {
    const { url, authentication } = decryptWebhook(this.box, encrypted);
    return { id, taskId, url, authentication: authentication && { scheme: authentication.scheme } };
  }
}
