import { hash, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Run, RunEvent } from '#api';
import { A2aError } from '#protocol';
import { type RequestContext, TaskService } from '#runtime';
import type { Ask } from '../runs/requests.schemas.js';
import { runEvents } from '../runs/run-events.js';
import { RunsService } from '../runs/runs.service.js';

export const SESSION_HEADER = 'mcp-session-id';

export interface ToolCall {
  /** The JSON-RPC id of `tools/call`. */
  id: string | number;
  /** Aborts when the client has gone. */
  signal: AbortSignal;
  /** Since 2026-07-28, going is how a client cancels. Before, it was only a broken connection. */
  cancelsByLeaving: boolean;
  /** Set for a request that must count once, however often it is sent. */
  key?: string;
  report: (progress: string) => Promise<void>;
}

/** A run that has ended, has a question or waits for long, and its place in its log. */
export interface Outcome {
  run: Run;
  seq: number;
}

/** A tool call is a turn of an orchestrator's run, so it is durable, owned and audited as any other. */
@Injectable()
export class ToolCalls {
  constructor(
    private readonly runs: RunsService,
    private readonly tasks: TaskService,
  ) {}

  async perform(context: RequestContext, request: Omit<Ask, 'wait'>, call: ToolCall): Promise<Outcome> {
    const after = request.taskId ? (await this.tasks.locate(context, request.taskId)).seq : 0;
    const messageId = call.key ?? `${markOf(context, call.id)}${randomUUID()}`;
    const header = (name: string) => (name === 'idempotency-key' ? messageId : context.header(name));
    const { taskId } = await this.runs.ask({ ...context, header }, { ...request, wait: false });

    const events = await runEvents(this.tasks, context, taskId, after, true);
    call.signal.addEventListener('abort', () => events.close());
    try {
      for await (const { id: seq, event } of call.signal.aborted ? [] : events) {
        if (event.type === 'run') return { run: event.run, seq };
        const progress = progressOf(event);
        if (progress) await call.report(progress);
      }
    } finally {
      events.close();
      if (call.signal.aborted && call.cancelsByLeaving) await this.cancel(context, taskId);
    }
    throw new A2aError('Unavailable', `The call was cut off. Its run is ${taskId}.`);
  }

  /** Serves `notifications/cancelled` on any replica: the call's mark is in a message of one of the caller's runs. */
  async cancelCall(context: RequestContext, id: ToolCall['id']): Promise<void> {
    if (!context.header(SESSION_HEADER)) return;
    const mark = markOf(context, id);
    // In the order in which a task passes through them, so that none slips between the two lists.
    for (const status of ['TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING'] as const) {
      let pageToken = '';
      do {
        const { tasks, nextPageToken } = await this.tasks.list(context, { status, pageSize: 100, pageToken });
        const task = tasks.find(({ history }) => history?.some(({ messageId }) => messageId.startsWith(mark)));
        if (task) return this.cancel(context, task.id);
        pageToken = nextPageToken;
      } while (pageToken);
    }
  }

  /** A cancellation may always come too late. */
  async cancel(context: RequestContext, id: string): Promise<void> {
    await this.tasks.cancel(context, { id }).catch((error: unknown) => {
      if (!(error instanceof A2aError && error.kind === 'TaskNotCancelable')) throw error;
    });
  }
}

function markOf(context: RequestContext, id: ToolCall['id']): string {
  return `mcp-${hash('sha1', JSON.stringify([context.header(SESSION_HEADER), id]))}-`;
}

function progressOf(event: RunEvent): string | undefined {
  if (event.type === 'status') return event.text;
  if (event.type === 'step') return `${event.step.skill ?? event.step.id}: ${event.step.state}`;
  return event.type === 'artifact' ? event.artifact.parts.map(({ text }) => text ?? '').join('') : undefined;
}
