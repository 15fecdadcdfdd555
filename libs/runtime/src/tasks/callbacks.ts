import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Party } from '#capacity';
import { WaitRepository } from '#persistence';
import { invalidParams } from '#protocol';
import { callbackId } from '../execution/wait-kinds.js';

/** Takes what other systems post to the URLs of `task.callback`. */
@Injectable()
export class Callbacks {
  constructor(private readonly waits: WaitRepository) {}

  /**
   * The first payload is kept, and a later one is `accepted` and ignored. A callback is `closed` after its time-out or
   * its task's end. `read` is not called for an unknown token.
   * @throws A2aError for a payload that does not fit the callback's schema.
   */
  async deliver(
    agent: string,
    token: string,
    read: (owner: Party) => Promise<unknown>,
  ): Promise<'accepted' | 'closed' | 'unknown'> {
    const id = callbackId(token);
    const callback = await this.waits.findCallback(id);
    if (callback?.agent !== agent) return 'unknown';
    if (callback.answered) return 'accepted';

    const payload = (await read(callback)) ?? null;
    const [issue] =
      z.fromJSONSchema(JSON.parse(callback.body) as z.core.JSONSchema.JSONSchema).safeParse(payload).error?.issues ??
      [];
    if (issue) throw invalidParams(issue.path.join('.') || 'body', issue.message);
    const isAnswered =
      (await this.waits.resolve(id, JSON.stringify(payload))) || (await this.waits.findCallback(id))?.answered;
    return isAnswered ? 'accepted' : 'closed';
  }
}
