import {
  isTerminal,
  type ListTasksRequest,
  type ListTasksResponse,
  type Message,
  stateOf,
  type StreamResponse,
  type Task,
} from '#protocol';
import { AnswerTooLarge, PeerError, type PeerSession } from '#registry';
import { Unsupported } from './failures.js';
import type { CallContext, Transport } from './transport.js';

export class Session implements PeerSession {
  /** A Rookery agent's history would only give the sender its own message back. */
  protected readonly configuration?: { historyLength: number } = { historyLength: 0 };

  constructor(
    private readonly transport: Transport,
    private readonly context: CallContext,
    protected readonly streaming: boolean,
  ) {}

  send(message: Message): AsyncIterable<StreamResponse> {
    return this.streaming
      ? this.transport.stream('SendStreamingMessage', { message, configuration: this.configuration }, this.context)
      : this.sendUnary(message);
  }

  async *watch(id: string): AsyncGenerator<StreamResponse> {
    if (this.streaming) {
      let subscribed = false;
      try {
        for await (const event of this.transport.stream('SubscribeToTask', { id }, this.context)) {
          subscribed = true;
          yield event;
        }
        if (subscribed) return;
      } catch (error) {
        // A finished task has no stream, and servers word that in many ways.
        if (subscribed || !this.wasHeard(error)) throw error;
      }
    }
    yield { task: await this.transport.call('GetTask', { id }, this.context) };
  }

  async cancel(id: string): Promise<Task | undefined> {
    try {
      return await this.transport.call('CancelTask', { id }, this.context);
    } catch (error) {
      if (!this.wasHeard(error)) throw error;
      const task = await this.transport.call('GetTask', { id }, this.context);
      if (isTerminal(stateOf(task.status.state))) return task;
      throw error;
    }
  }

  list(request: ListTasksRequest): Promise<ListTasksResponse> {
    return this.transport.call('ListTasks', request, this.context);
  }

  /**
   * A new task's id is wanted at once. An answer's task is known, and waiting avoids being handed the question that
   * it has just answered.
   */
  protected async *sendUnary(message: Message): AsyncGenerator<StreamResponse> {
    const configuration = { ...this.configuration, returnImmediately: message.taskId === undefined };
    yield await this.transport.call('SendMessage', { message, configuration }, this.context);
  }

  private wasHeard(error: unknown): boolean {
    const answered =
      error instanceof Unsupported ||
      (error instanceof PeerError && (error.kind === 'refused' || error.kind === 'broken'));
    return answered && !(error instanceof AnswerTooLarge) && !this.context.signal.aborted;
  }
}
