import { setTimeout } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Run, RunEvent } from '#api';
import { isWaiting } from '#protocol';
import { type Api, path } from '../client/api.js';
import { EXIT, Failure } from '../failure.js';

const RECONNECT_EVERY_MS = 500;
const MOST_RECONNECTS = 60;

/** Reads a run's events, each once: across its questions, and across a broken connection or a restarted server. */
export class RunFollower {
  private lastEventId?: string;
  private reconnects = 0;

  constructor(
    private readonly api: Api,
    readonly taskId: string,
    /** Unless set, it lets go of a run that waits for long. */
    private readonly throughWaits = false,
  ) {}

  /** Gives the run once it has ended or has a question. If `interrupt` aborts first, it cancels the run. */
  async untilRest(onEvent: (event: RunEvent) => void, interrupt: AbortSignal): Promise<Run> {
    for (;;) {
      if (interrupt.aborted) return this.cancel();
      try {
        const run = await this.read(onEvent, interrupt);
        if (run) return run;
      } catch (error) {
        if (error instanceof Failure && error.exitCode !== EXIT.unreachable) throw error;
      }
      if (++this.reconnects > MOST_RECONNECTS) {
        const advice = `The run goes on without us: see \`rookery tasks watch ${this.taskId}\`.`;
        throw new Failure(`Lost the connection to ${this.api.url}. ${advice}`, EXIT.unreachable);
      }
      if (!interrupt.aborted) await setTimeout(RECONNECT_EVERY_MS);
    }
  }

  /** A run that ended first is given as it ended. */
  async cancel(): Promise<Run> {
    try {
      return await this.api.post<Run>(path`/runs/${this.taskId}/cancel`);
    } catch (error) {
      const run = await this.api.get<Run>(path`/runs/${this.taskId}`);
      if (run.state === 'working' || isWaiting(run.state)) throw error;
      return run;
    }
  }

  private async read(onEvent: (event: RunEvent) => void, signal: AbortSignal): Promise<Run | undefined> {
    const headers: Record<string, string> = this.lastEventId ? { 'last-event-id': this.lastEventId } : {};
    const events = path`/runs/${this.taskId}/events` + (this.throughWaits ? '' : '?until=wait');
    const { body } = await this.api.request('GET', events, { headers, signal });
    const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    for await (const { id, data } of messages ?? []) {
      // An error has no id, and ends the stream.
      if (!id) break;
      [this.lastEventId, this.reconnects] = [id, 0];
      const event = JSON.parse(data) as RunEvent;
      if (event.type === 'run') return event.run;
      onEvent(event);
    }
    return undefined;
  }
}
