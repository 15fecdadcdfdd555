import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { v7 as uuidv7 } from 'uuid';
import { TrustStore } from '#auth';
import { TaskRepository, type TaskRow } from '#persistence';
import { A2aError, isTerminal, type Message } from '#protocol';
import { Directory } from '#registry';
import { AgentCatalog } from '../agents/agent-catalog.js';
import { LOG_FORMAT, type TurnEntry } from '../log/entries.js';
import { callerOfTask } from '../log/ownership.js';
import { TaskLog } from '../log/task-log.js';
import type { TaskRecord } from '../log/task-record.js';
import type { RequestContext } from '../queries/request-context.js';
import { TaskQueries } from '../queries/task-queries.js';
import { Retries, retryKey, retryMessage } from '../retry/retries.js';
import { Queues } from '../scheduling/queues.js';
import { TaskService } from './task.service.js';

/** Cancels or retries a task of any app, as its owner. Whoever calls this has checked the right to do so. */
@Injectable()
export class Interventions {
  constructor(
    private readonly service: TaskService,
    private readonly tasks: TaskRepository,
    private readonly queries: TaskQueries,
    private readonly retries: Retries,
    private readonly catalog: AgentCatalog,
    private readonly directory: Directory,
    private readonly taskLog: TaskLog,
    private readonly queues: Queues,
    private readonly trust: TrustStore,
  ) {}

  async cancel(
    { id, agent, tenant, issuer, subject, actor }: TaskRow,
    memory: RequestContext['memory'],
  ): Promise<void> {
    const caller = { tenant, issuer, subject, scopes: [], actors: actor ? [actor] : [] };
    await this.service.cancel({ agent, caller, memory, binding: 'api', header: () => undefined }, { id });
  }

  /** Gives the id of the task's one retry. */
  async retry(record: TaskRecord, force: boolean): Promise<string> {
    const { id, agent, actor, rootId } = record.row;
    if (actor)
      throw new A2aError(
        'UnsupportedOperation',
        `The task is a call that ${actor} made. Retry ${rootId ?? 'its parent'}, which waits for the result`,
      );
    if (this.trust.hasRevoked(record.row))
      throw new A2aError('UnsupportedOperation', "The task's owner is revoked, so no retry can run in its name");
    const metadata = { retryOf: id, force };
    const message: Message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: '' }], metadata };
    if (!this.catalog.find(agent)) return (await this.retriedBy(record)) ?? this.queueRetry(record, message, force);
    return (await this.service.submit(asOwner(record), { message, configuration: { returnImmediately: true } })).row.id;
  }

  async retriedBy({ row, state }: TaskRecord): Promise<string | undefined> {
    if (state === 'completed' || !isTerminal(state)) return undefined;
    return (await this.tasks.findByMessage(retryKey(row)))?.id;
  }

  /** Another app has the skill, so the retry is committed as queued, for one of its replicas to check and run. */
  private async queueRetry(record: TaskRecord, request: Message, force: boolean): Promise<string> {
    const context = asOwner(record);
    const { caller } = context;
    const { id, agent, skill, rootId } = record.row;
    await this.retries.earlier(context, { of: id, force });
    if (!force) {
      const known = this.directory.skills(caller).find((one) => one.agent === agent && one.skill === skill);
      const earlier = await this.queries.withProgress(record, caller);
      await this.retries.checkSafe({ redoneOnRetry: () => [] }, { id: skill, effects: known?.effects }, earlier);
    }
    const row: TaskRow = { ...record.row, id: uuidv7(), rootId: rootId ?? id };
    const turn: TurnEntry = {
      type: 'turn',
      at: new Date().toISOString(),
      state: 'submitted',
      message: retryMessage(record, request, force),
      origin: { ...record.turn.origin, binding: context.binding, deadline: undefined },
      format: LOG_FORMAT,
      unchecked: true,
    };
    const opened = await this.taskLog.open(row, turn, retryKey(record.row), {});
    this.queues.announce(agent);
    return opened ? row.id : (await this.retriedBy(record))!;
  }
}

function asOwner(record: TaskRecord): RequestContext {
  return { agent: record.row.agent, caller: callerOfTask(record), binding: 'api', header: () => undefined };
}
