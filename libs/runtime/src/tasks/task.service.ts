import { Injectable, UnauthorizedException } from '@nestjs/common';
import { Content } from '#agent';
import { Signers } from '#auth';
import { Settings } from '#config';
import type { NewPushConfig, StoredTask } from '#persistence';
import {
  A2aError,
  type GetTaskRequest,
  invalidParams,
  isAtRest,
  isTerminal,
  type ListTasksRequest,
  type ListTasksResponse,
  parseParams,
  requestSchemas,
  type SendMessageRequest,
  type SendMessageResponse,
  type Task,
  unavailable,
} from '#protocol';
import { Feed } from '../log/feed.js';
import type { Follower } from '../log/follower.js';
import { LogReader } from '../log/log-reader.js';
import type { TaskRecord } from '../log/task-record.js';
import { waitsLong } from '../log/waiting-for.js';
import type { RequestContext } from '../queries/request-context.js';
import { TaskQueries } from '../queries/task-queries.js';
import { Scheduler } from '../scheduling/scheduler.js';
import { Cancellations } from './cancellations.js';
import { type Accepted, Intake } from './intake.js';
import { streamOf, streamOfOne, type TaskStream } from './task-stream.js';

const TOO_MANY_STREAMS = unavailable('This replica has too many open streams');

const hasOutcome = (record: TaskRecord): boolean => isAtRest(record.state);

/** A binding's own work on a request that is valid. The webhook that it gives is committed with the message. */
type Prepare = (request: SendMessageRequest) => Promise<NewPushConfig | undefined>;

/** The A2A operations on tasks. Every binding and API is a translation onto these. */
@Injectable()
export class TaskService {
  /** Every message is validated here, by whichever way it came. */
  private readonly validate: (params: unknown) => SendMessageRequest;

  constructor(
    private readonly intake: Intake,
    private readonly queries: TaskQueries,
    private readonly logReader: LogReader,
    private readonly feed: Feed,
    private readonly scheduler: Scheduler,
    private readonly cancellations: Cancellations,
    private readonly signers: Signers,
    private readonly settings: Settings,
  ) {
    const { sendMessage } = requestSchemas(settings);
    this.validate = (params) => parseParams(sendMessage, params);
  }

  async send(context: RequestContext, params: unknown, prepare?: Prepare): Promise<SendMessageResponse> {
    const request = this.validate(params);
    const record = await this.commit(context, request, await prepare?.(request));
    context.memory?.answering(record.weight);
    if (record.row.hidden) return bareAnswer(context, record);
    return { task: record.toTask(request.configuration?.historyLength) };
  }

  /** Like `send`, giving the whole record. It also returns once the task waits for long, which A2A does not allow. */
  async submit(context: RequestContext, params: SendMessageRequest): Promise<TaskRecord> {
    const answer = await this.commit(
      context,
      this.validate(params),
      undefined,
      (record) => isAtRest(record.state) || waitsLong(record.status),
    );
    context.memory?.answering(answer.weight);
    return answer;
  }

  async stream(context: RequestContext, params: unknown, prepare?: Prepare): Promise<TaskStream> {
    const request = this.validate(params);
    const webhook = await prepare?.(request);
    const accepted = await this.acceptToFollow(context, request, webhook);
    const { record, repeated, start } = accepted;
    if (record.row.hidden) {
      const event = bareAnswer(context, await this.atRest(context, accepted));
      return streamOfOne({ id: record.seq, event });
    }
    const follower = this.followFor(context, record.row.id, record.seq, !repeated);
    context.memory?.answering(record.weight);
    const stream = streamOf(record, follower, isAtRest, context.memory, request.configuration?.historyLength);
    void start?.();
    return stream;
  }

  /** With `after`, the stream begins with the task as it was at that event, and so goes on where another broke off. */
  async subscribe(context: RequestContext, { id, after }: { id: string; after?: number }): Promise<TaskStream> {
    this.checkRoom(context);
    const task = await this.locate(context, id);
    if (after === undefined && isTerminal(task.state)) {
      throw new A2aError('UnsupportedOperation', `The task is ${task.state}, and will have no more updates`);
    }
    if (after !== undefined && after > task.seq) throw invalidParams('Last-Event-ID', 'not an event of this task');
    const record = await this.logReader.load(task, Math.max(after ?? task.seq, 1), context.memory?.loading);
    // Others may have taken the room meanwhile.
    this.checkRoom(context);
    return streamOf(record, this.followFor(context, task.id, record.seq), isTerminal, context.memory);
  }

  async get(context: RequestContext, { id, historyLength }: GetTaskRequest): Promise<Task> {
    return (await this.read(context, id)).toTask(historyLength);
  }

  list(context: RequestContext, request: ListTasksRequest): Promise<ListTasksResponse> {
    return this.queries.list(context, request);
  }

  cancel(context: RequestContext, { id }: { id: string }): Promise<TaskRecord> {
    return this.cancellations.cancel(context, id);
  }

  locate(context: RequestContext, id: string): Promise<StoredTask> {
    return this.queries.locate(context, id);
  }

  read(context: RequestContext, id: string): Promise<TaskRecord> {
    return this.queries.read(context, id);
  }

  /** Every entry of the log after `after`, steps and calls too, until the caller closes it. */
  async follow(context: RequestContext, id: string, after: number): Promise<Follower> {
    context.memory?.unloaded();
    const task = await this.locate(context, id);
    this.checkRoom(context);
    return this.followFor(context, task.id, after);
  }

  private async commit(
    context: RequestContext,
    request: SendMessageRequest,
    webhook?: NewPushConfig,
    returns = hasOutcome,
  ): Promise<TaskRecord> {
    const waits = !request.configuration?.returnImmediately;
    const accepted = await (waits
      ? this.acceptToFollow(context, request, webhook)
      : this.intake.accept(context, request, webhook));
    if (waits || accepted.record.row.hidden) return this.atRest(context, accepted, returns);
    void accepted.start?.();
    return accepted.record;
  }

  /** Waits for the turn's outcome, on whichever replica. If this one stops first, the task is given as it stands. */
  private async atRest(
    context: RequestContext,
    { record, repeated, start }: Accepted,
    returns = hasOutcome,
  ): Promise<TaskRecord> {
    if (start) await (record.seq === 1 ? this.feed.undisclosed(record.row.id, start) : start());
    if (returns(record)) return record;
    const follower = this.followFor(context, record.row.id, record.seq, !repeated && !start);
    context.onHangUp?.(() => follower.close());
    try {
      for await (const logged of follower) {
        record.apply(logged);
        context.memory?.answering(record.weight);
        if (returns(record)) break;
      }
    } catch (error) {
      if (!this.scheduler.draining || record.row.hidden) throw error;
    }
    return record;
  }

  /** A follower that fails once its caller's token is revoked. */
  private followFor(context: RequestContext, id: string, after: number, current?: boolean): Follower {
    const follower = this.feed.follow(context.caller, id, after, current);
    return follower.every(this.settings.STREAM_KEEP_ALIVE, async () => {
      if (await this.signers.isRevoked(context.header('authorization')))
        follower.close(new UnauthorizedException('The token was revoked'));
    });
  }

  /** A message that is committed cannot be refused, so the place of its stream is kept for it meanwhile. */
  private async acceptToFollow(
    context: RequestContext,
    request: SendMessageRequest,
    webhook?: NewPushConfig,
  ): Promise<Accepted> {
    const place = this.feed.streams.tryReserve(context.caller);
    if (!place) throw TOO_MANY_STREAMS;
    try {
      return await this.intake.accept(context, request, webhook);
    } finally {
      place.release();
    }
  }

  private checkRoom({ caller }: RequestContext): void {
    if (!this.feed.streams.admits(caller)) throw TOO_MANY_STREAMS;
  }
}

/** A message cannot say that it failed. A delegating agent gets the task then, which it can tell from an outage, and retry. */
function bareAnswer({ caller }: RequestContext, record: TaskRecord): SendMessageResponse {
  const { state, status, row } = record;
  if (state !== 'completed' && caller.actors.length > 0) return { task: record.toTask(0) };
  const { messageId = row.id, parts = [{ text: '' }] } = status.message ?? {};
  if (state !== 'completed') throw new A2aError('InvalidAgentResponse', new Content(parts).text);
  return { message: { messageId, role: 'ROLE_AGENT', contextId: row.contextId, parts } };
}
