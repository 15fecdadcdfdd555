import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { v7 as uuidv7 } from 'uuid';
import type { SkillDefinition } from '#agent';
import { AuditLog } from '#audit';
import { Settings } from '#config';
import { CommitInDoubt, type Lease, type NewPushConfig, TaskRepository, type TaskRow } from '#persistence';
import { A2aError, invalidParams, isTerminal, isWaiting, type Message, type SendMessageRequest } from '#protocol';
import { Directory } from '#registry';
import { laterTurn, traceIdOf, Tracing } from '#telemetry';
import { refusalOf } from '../agents/access.js';
import { AgentCatalog } from '../agents/agent-catalog.js';
import type { HostedAgent } from '../agents/hosted-agent.js';
import { LOG_FORMAT, type Origin, type TurnEntry } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { LogReader } from '../log/log-reader.js';
import { ownerOf } from '../log/ownership.js';
import { retryIn } from '../log/retry-request.js';
import { draft, TaskLog } from '../log/task-log.js';
import type { TaskRecord } from '../log/task-record.js';
import type { RequestContext } from '../queries/request-context.js';
import { TaskQueries } from '../queries/task-queries.js';
import { Retries, retryKey, retryMessage } from '../retry/retries.js';
import { Executor } from '../scheduling/executor.js';
import { Leases } from '../scheduling/leases.js';
import { Queues } from '../scheduling/queues.js';
import { canRun } from '../scheduling/runnable.js';
import { Scheduler } from '../scheduling/scheduler.js';
import { checkMediaTypes, delegationOf, originOf, skillFor } from './admission.js';
import { SendPacer } from './send-pacer.js';

export interface Accepted {
  record: TaskRecord;
  /** The message was here before, so the task may be anywhere by now. Otherwise its turn has only just been committed. */
  repeated?: true;
  /**
   * Set when the turn is this replica's to run, and then it must be called at once. From there the record is the
   * execution's, and grows with it.
   */
  start?: () => Promise<void>;
}

interface Arrival {
  context: RequestContext;
  request: SendMessageRequest;
  agent: HostedAgent;
  origin: Origin;
  messageKey?: string;
  webhook?: NewPushConfig;
}

/** Commits a message as a new task or as the next turn of a waiting one, exactly once. */
@Injectable()
export class Intake {
  constructor(
    private readonly catalog: AgentCatalog,
    private readonly tasks: TaskRepository,
    private readonly queries: TaskQueries,
    private readonly retries: Retries,
    private readonly directory: Directory,
    private readonly taskLog: TaskLog,
    private readonly logReader: LogReader,
    private readonly scheduler: Scheduler,
    private readonly queues: Queues,
    private readonly executor: Executor,
    private readonly pacer: SendPacer,
    private readonly leases: Leases,
    private readonly audit: AuditLog,
    private readonly tracing: Tracing,
    private readonly settings: Settings,
  ) {}

  async accept(context: RequestContext, request: SendMessageRequest, webhook?: NewPushConfig): Promise<Accepted> {
    const { caller } = context;
    context.memory?.accepting();
    if (this.pacer.isHolding) await this.pacer.hold(caller);
    const { messageId, taskId } = request.message;
    const agent = this.catalog.find(context.agent)!;
    const messageKey = agent.options.deduplicate
      ? keyOf(ownerOf(caller), caller.actors[0], agent.name, messageId)
      : undefined;
    const origin = originOf(context, this.tracing.admit(context), this.settings);
    const arrival = { context, request, agent, origin, messageKey, webhook };

    const accepted = await (taskId
      ? this.continue(arrival, taskId)
      : retryIn(request.message)
        ? this.retry(arrival)
        : this.open(arrival));
    const taken = accepted ?? (await this.repeat(arrival));
    context.memory?.committed();
    if (taken) return taken;
    throw new A2aError(
      'UnsupportedOperation',
      'The task changed while this message was on its way, and no longer waits for it',
    );
  }

  /** With `earlier`, the task is its retry. */
  private async open(arrival: Arrival, earlier?: TaskRow): Promise<Accepted | undefined> {
    const { context, request, agent, origin, messageKey, webhook } = arrival;
    const { tenant, issuer, subject, actors } = context.caller;
    const { id, skill } = earlier
      ? { id: earlier.skill, skill: await this.skillOf(arrival, earlier, request.message) }
      : await skillFor(agent, request.message, context, this.directory);
    this.check(arrival, id, skill);
    const { rootId, versionRange } = delegationOf(context);
    const row: TaskRow = {
      id: uuidv7(),
      agent: agent.name,
      skill: id,
      contextId: request.message.contextId || uuidv7(),
      hidden: skill?.answers === 'message',
      owner: ownerOf(context.caller),
      tenant,
      issuer,
      subject,
      actor: actors[0] ?? '',
      traceId: traceIdOf(origin.traceparent),
      rootId: earlier ? (earlier.rootId ?? earlier.id) : rootId,
      versionRange: earlier?.versionRange ?? versionRange,
    };
    return this.commitTurn(arrival, row, skill, 1, (turn, lease) => {
      turn.format = LOG_FORMAT;
      // A delegating agent never uses one `messageId` for two requests, even where they are not deduplicated.
      if (messageKey !== undefined || actors.length > 0) turn.keysByMessage = true;
      return this.taskLog.open(row, turn, messageKey, { lease, webhook });
    });
  }

  /** A task has one retry at most, which every later request for one is given. */
  private async retry(arrival: Arrival): Promise<Accepted | undefined> {
    const { context, request, agent } = arrival;
    const retry = retryIn(request.message)!;
    const earlier = await this.retries.earlier(context, retry);
    if (!earlier) {
      const { retryOf: _, ...metadata } = request.message.metadata!;
      const afresh = { ...arrival, request: { ...request, message: { ...request.message, metadata } } };
      return (await this.open(afresh)) ?? this.repeat(afresh);
    }
    const { row } = earlier;
    const messageKey = retryKey(row);
    const message = retryMessage(earlier, request.message, retry.force);
    const existing = async (): Promise<Accepted | undefined> => {
      const task = await this.tasks.findByMessage(messageKey);
      const visible = task && (await this.queries.find(context, task.id, { hidden: true }));
      return (
        visible && { record: await this.logReader.load(visible, visible.seq, context.memory?.loading), repeated: true }
      );
    };
    const repeated = await existing();
    if (repeated) return repeated;
    if (!retry.force)
      await this.retries.checkSafe(
        agent,
        await this.skillOf(arrival, row, message),
        await this.queries.withProgress(earlier, context.caller, context.memory?.loading),
      );
    return (await this.open({ ...arrival, request: { ...request, message }, messageKey }, row)) ?? existing();
  }

  private async continue(arrival: Arrival, taskId: string, asked?: string): Promise<Accepted | undefined> {
    const { context, request, origin, messageKey, webhook } = arrival;
    const task = await this.queries.locate(context, taskId);
    const state = task.state;
    if (request.message.contextId && request.message.contextId !== task.contextId) {
      throw invalidParams('message.contextId', "not the task's context");
    }
    const record = isTerminal(state)
      ? undefined
      : await this.logReader.resume(task, undefined, context.memory?.loading);
    const question = record?.question;
    if (asked !== undefined && question !== asked) return undefined;
    if (!record || question === undefined) {
      const repeated = await this.repeat(arrival);
      if (repeated) return repeated;
      const advice = isTerminal(state)
        ? 'start a new task in the same context'
        : isWaiting(state)
          ? "it waits for someone else's approval"
          : 'it takes a message only after it has asked for one';
      throw new A2aError('UnsupportedOperation', `The task is ${state}: ${advice}`);
    }
    if (asked === undefined) Object.assign(origin, laterTurn(record.opening.origin, origin));
    const skill = await this.skillOf(arrival, task, record.opening.message);
    this.check(arrival, task.skill, skill);
    const accepted = await this.commitTurn(arrival, task, skill, task.fence + 1, async (turn, lease) => {
      const answer = draft(turn, messageKey);
      if (record.size + answer.body.length > this.settings.MAX_TASK_BYTES) {
        throw invalidParams(
          'message',
          `it would take the task past its limit of ${this.settings.MAX_TASK_BYTES} bytes`,
        );
      }
      const [logged] =
        (await this.taskLog.append(task, {
          drafts: [answer],
          // Of two answers to one question, the second finds that the task has moved on.
          expected: { fence: task.fence, seq: task.seq },
          lease,
          webhook,
          actors: origin.actors,
          audit: [{ action: 'task.continued', detail: JSON.stringify({ binding: origin.binding }) }],
        })) ?? [];
      if (logged) record.apply(logged);
      return logged && record;
    });
    // A timer beside the question may have woken the task meanwhile, and left the question open.
    return accepted ?? (await this.repeat(arrival)) ?? this.continue(arrival, taskId, question);
  }

  /** The skill of a stored task, if this replica has it. */
  private async skillOf(
    { agent, context }: Arrival,
    task: TaskRow,
    opening: Message,
  ): Promise<SkillDefinition | undefined> {
    return agent.mayHaveSkill(task.skill) ? agent.findSkill(task.skill, context.caller, opening) : undefined;
  }

  private check({ agent, context, request, origin }: Arrival, id: string, skill?: SkillDefinition): void {
    const reason = refusalOf(agent.name, skill ?? { id }, context.caller);
    if (reason) {
      this.audit.refused({ caller: context.caller, agent: agent.name, reason, traceId: traceIdOf(origin.traceparent) });
      throw new A2aError('PermissionDenied', reason);
    }
    if (skill) checkMediaTypes(agent, skill, request);
  }

  private async commitTurn(
    { agent, request, origin }: Arrival,
    row: TaskRow,
    skill: SkillDefinition | undefined,
    fence: number,
    commit: (turn: TurnEntry, lease: Lease | undefined) => Promise<TaskRecord | undefined>,
  ): Promise<Accepted | undefined> {
    const lease = this.scheduler.admit(row, skill !== undefined && canRun(agent, row));
    const at = performance.now();
    const state = lease ? 'working' : 'submitted';
    let record: TaskRecord | undefined;
    try {
      const turn: TurnEntry = { type: 'turn', at: new Date().toISOString(), state, message: request.message, origin };
      if (!skill) turn.unchecked = true;
      record = await commit(turn, lease);
    } catch (error) {
      if (!(error instanceof CommitInDoubt)) throw error;
      if (lease) this.leases.giveBack({ id: row.id, fence, worker: lease.worker });
      throw new A2aError(
        'Unavailable',
        'The database went away, and may not have stored the message: send it again with the same messageId',
      );
    } finally {
      if (lease && !record) this.queues.of(row.agent).slots.release(row);
    }
    if (!record) return undefined;
    if (!lease) this.queues.announce(agent.name);
    const accepted = record;
    return {
      record,
      start: lease && (() => this.executor.start(accepted, skill, { fence, attempt: 1, at })),
    };
  }

  /** The task that already holds this message. */
  private async repeat({ context, messageKey, request }: Arrival): Promise<Accepted | undefined> {
    const task = messageKey && (await this.tasks.findByMessage(messageKey));
    if (!task) return undefined;
    const { body, ...row } = task;
    const asStored = JSON.parse(JSON.stringify(request.message)) as Message;
    if (!isDeepStrictEqual((JSON.parse(body) as TurnEntry).message, asStored)) {
      throw invalidParams('message.messageId', 'already used for a different message');
    }
    return { record: await this.logReader.load(row, row.seq, context.memory?.loading), repeated: true };
  }
}
