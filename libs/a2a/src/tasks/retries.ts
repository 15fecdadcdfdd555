import { Injectable } from '@nestjs/common';
import type { SkillDefinition } from '../agent/decorators.js';
import type { HostedAgent } from '../agent/hosted-agent.js';
import { retryModeOf, unsafeRetry } from '../delegation/carry-over.js';
import { Journal } from '../journal/journal.js';
import type { TaskRecord } from '../journal/task-record.js';
import { Directory } from '../peers/index.js';
import { A2aError } from '../protocol/errors.js';
import type { Message } from '../protocol/model.js';
import { isTerminal } from '../protocol/states.js';
import { inheritanceOf } from '../runtime/retry.js';
import { callerOfTask } from './ownership.js';
import type { RequestContext } from './request-context.js';
import { retriedTaskNotFound, TaskQueries } from './task-queries.js';

/** Decides whether a task may be retried. */
@Injectable()
export class Retries {
  constructor(
    private readonly queries: TaskQueries,
    private readonly journal: Journal,
    private readonly directory: Directory,
  ) {}

  /** The task to retry. If it is no longer stored, a forced retry starts afresh, and this gives nothing. */
  async earlier(
    context: RequestContext,
    { of, force }: { of: string; force: boolean },
  ): Promise<TaskRecord | undefined> {
    const task = await this.queries.find(context, of);
    if (!task && force) return undefined;
    if (!task) throw retriedTaskNotFound();
    if (task.state === 'completed' || !isTerminal(task.state)) {
      throw new A2aError('UnsupportedOperation', `The task is ${task.state}, and cannot be retried`);
    }
    return this.journal.load(task);
  }

  /** Refuses a retry that could repeat an effect of the task's own skill, or of one that it called. */
  async checkSafe(agent: HostedAgent, skill: SkillDefinition | undefined, earlier: TaskRecord): Promise<void> {
    if (skill && (skill.effects ?? 'unknown') === 'unknown') {
      throw new A2aError('UnsupportedOperation', unsafeRetry(skill.id, earlier.row));
    }
    for (const entry of inheritanceOf(earlier, agent.redoneOnRetry(earlier.steps)).entries) {
      if (entry.type !== 'call' || !entry.call.resumes || entry.call.state !== 'working') continue;
      const { key, resumes } = entry.call;
      const peer = await this.directory
        .locate(resumes.agent, resumes.version, resumes.skill, callerOfTask(earlier))
        .catch(() => undefined);
      if (retryModeOf(resumes, peer) === 'unsafe')
        throw new A2aError('UnsupportedOperation', unsafeRetry(key, resumes));
    }
  }
}

/** A retry serves the request of the task before it, whatever its own message held. */
export function retryMessage({ row, opening }: TaskRecord, { messageId }: Message, force: boolean): Message {
  const { message } = opening;
  return {
    ...message,
    messageId,
    contextId: row.contextId,
    metadata: { ...message.metadata, retryOf: row.id, force: force || undefined },
  };
}
