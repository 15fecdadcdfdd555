import { Injectable } from '@nestjs/common';
import type { SkillDefinition } from '#agent';
import type { TaskRow } from '#persistence';
import { A2aError, isTerminal, type Message } from '#protocol';
import { Directory } from '#registry';
import type { HostedAgent } from '../agents/hosted-agent.js';
import { retryModeOf, unsafeRetry } from '../delegation/carry-over.js';
import { keyOf } from '../log/keys.js';
import { LogReader } from '../log/log-reader.js';
import { callerOfTask } from '../log/ownership.js';
import type { TaskRecord } from '../log/task-record.js';
import type { RequestContext } from '../queries/request-context.js';
import { retriedTaskNotFound, TaskQueries } from '../queries/task-queries.js';
import { inheritanceOf } from './inheritance.js';
import { undoStateOf } from './undoable.js';

/** Decides whether a task may be retried. */
@Injectable()
export class Retries {
  constructor(
    private readonly queries: TaskQueries,
    private readonly logReader: LogReader,
    private readonly directory: Directory,
  ) {}

  /** The task to retry. If it is no longer stored, a forced retry starts afresh, and this gives nothing. */
  async earlier(
    context: RequestContext,
    { of, force }: { of: string; force: boolean },
  ): Promise<TaskRecord | undefined> {
    const task = await this.queries.find(context, of, { hidden: true });
    if (!task && force) return undefined;
    if (!task) throw retriedTaskNotFound();
    if (task.state === 'completed' || !isTerminal(task.state)) {
      throw new A2aError('UnsupportedOperation', `The task is ${task.state}, and cannot be retried`);
    }
    const record = await this.logReader.load(task, task.seq, context.memory?.loading);
    if (undoStateOf(record)) {
      throw new A2aError(
        'UnsupportedOperation',
        'The steps of the task are undone, so it cannot be carried on. Send the request anew',
      );
    }
    return record;
  }

  /** Refuses a retry that could repeat an effect of the task's own skill, or of one that it called. */
  async checkSafe(
    agent: Pick<HostedAgent, 'redoneOnRetry'>,
    skill: Pick<SkillDefinition, 'id' | 'effects'> | undefined,
    earlier: TaskRecord,
  ): Promise<void> {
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

/** The message key of a task's one retry. */
export const retryKey = ({ owner, actor, agent, id }: TaskRow) =>
  keyOf(owner, actor || undefined, agent, `retry-${id}`);
