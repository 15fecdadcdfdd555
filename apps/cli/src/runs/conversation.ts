import type { RookeryClient } from '#rest-client';
import { RunDisplay } from './run-display.js';
import { RunFollower } from './run-follower.js';

/** Requests that share a context, in which a line that follows a question is its answer. */
export class Conversation {
  private asking?: RunFollower;
  private working?: AbortController;

  constructor(
    private readonly api: RookeryClient,
    private readonly options: { context?: string; json?: boolean },
    private contextId = options.context,
  ) {}

  get hasQuestion(): boolean {
    return this.asking !== undefined;
  }

  get isCanceling(): boolean {
    return this.working?.signal.aborted ?? false;
  }

  async say(text: string): Promise<void> {
    const { asking, contextId } = this;
    const { signal } = (this.working = new AbortController());
    this.asking = undefined;
    try {
      const started = await this.api.ask({ text, taskId: asking?.taskId, contextId, wait: false });
      this.contextId = started.contextId;
      const follower = asking ?? new RunFollower(this.api, started.taskId);
      const display = new RunDisplay({ progress: !this.options.json, streams: !this.options.json });
      const run = await follower.untilRest(display.onEvent, signal);
      if (run.question) this.asking = follower;
      if (this.options.json) console.log(JSON.stringify(run));
      else display.finish(run);
    } finally {
      this.working = undefined;
    }
  }

  /** Cancels the run that is under way, and tells whether there is one. */
  interrupt(): boolean {
    this.working?.abort();
    return this.working !== undefined;
  }

  /** Cancels the run whose question is open, rather than leave it waiting. */
  async dropQuestion(): Promise<void> {
    const { asking } = this;
    this.asking = undefined;
    await asking?.cancel();
  }
}
