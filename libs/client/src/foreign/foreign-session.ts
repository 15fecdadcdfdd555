import type { Message, StreamResponse, TaskStatus } from '#protocol';
import { Unsupported } from '../transport/failures.js';
import { Session } from '../transport/session.js';
import { answerTo } from './adk.js';

/** Sends a message in the way that the agent takes it, whatever its card claims. */
export class ForeignSession extends Session {
  /** A foreign agent's answer may be in its history. */
  protected override readonly configuration = undefined;

  override async *send(given: Message, asked?: TaskStatus): AsyncGenerator<StreamResponse> {
    const message = asked ? answerTo(asked, given) : given;
    if (!message) {
      // The question stands.
      yield { statusUpdate: { taskId: given.taskId!, contextId: given.contextId ?? '', status: asked! } };
      return;
    }
    try {
      yield* super.send(message);
    } catch (error) {
      if (!this.streaming || !(error instanceof Unsupported)) throw error;
      yield* this.sendUnary(message);
    }
  }
}
