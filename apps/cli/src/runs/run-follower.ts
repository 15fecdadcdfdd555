import type { Run, RunEvent } from '#api';
import { isWaiting } from '#protocol';
import { type RookeryClient, RookeryError } from '#rest-client';
import { EXIT, Failure } from '../failure.js';

/** Reads a run's events, each once: across its questions, and across a broken connection or a restarted server. */
export class RunFollower {
  private lastEventId?: string;

  constructor(
    private readonly api: RookeryClient,
    readonly taskId: string,
    /** Unless set, it lets go of a run that waits for long. */
    private readonly throughWaits = false,
  ) {}

  /** Gives the run once it has ended or has a question. If `interrupt` aborts first, it cancels the run. */
  async untilRest(onEvent: (event: RunEvent) => void, interrupt: AbortSignal): Promise<Run> {
    const options = {
      after: this.lastEventId,
      until: this.throughWaits ? undefined : 'wait',
      signal: interrupt,
    } as const;
    try {
      for await (const event of this.api.runs.events(this.taskId, options)) {
        this.lastEventId = event.id;
        if (event.type === 'run') return event.run;
        onEvent(event);
      }
    } catch (error) {
      if (error instanceof RookeryError && error.isTransient)
        throw new Failure(`${error.message} See \`rookery tasks watch ${this.taskId}\`.`, EXIT.unreachable);
      if (!interrupt.aborted) throw error;
    }
    return this.cancel();
  }

  /** A run that ended first is given as it ended. */
  async cancel(): Promise<Run> {
    try {
      return await this.api.runs.cancel(this.taskId);
    } catch (error) {
      const run = await this.api.runs.get(this.taskId);
      if (run.state === 'working' || isWaiting(run.state)) throw error;
      return run;
    }
  }
}
