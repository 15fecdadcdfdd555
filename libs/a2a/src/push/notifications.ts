import { Injectable } from '@nestjs/common';
import { LogRepository, type PushClaim } from '#persistence';
import { isAtRest, stateOf } from '#protocol';
import { decode, eventOf, type LoggedEntry, LogReader } from '#runtime';
import { writeTask } from '../v03/model.js';

export interface Notification {
  seq: number;
  mediaType: string;
  body: object;
}

/** Turns a task's log into what its webhook is sent, in the version that registered it. */
@Injectable()
export class Notifications {
  constructor(
    private readonly logs: LogRepository,
    private readonly logReader: LogReader,
  ) {}

  /** Those after the claim's cursor, up to where its task stood when it was claimed. */
  async *waitingFor(claim: PushClaim): AsyncGenerator<Notification> {
    const { task, version } = claim;
    // Its caller was answered with a bare message, and knows of no task.
    if (task.hidden) return;
    const mediaType = version === '0.3' ? 'application/json' : 'application/a2a+json';
    for (let after = claim.cursor; after < task.seq;) {
      const page = await this.logs.page(task.id, after);
      for (const logged of page.filter(({ seq }) => seq <= task.seq).map((stored) => decode(stored))) {
        const body = await (version === '0.3' ? this.asTask(claim, logged) : this.asEvent(claim, logged));
        if (body) yield { seq: logged.seq, mediaType, body };
      }
      after = page.at(-1)?.seq ?? task.seq;
    }
  }

  /** As on a stream: the task, and then its updates. */
  private async asEvent({ task }: PushClaim, { seq, entry }: LoggedEntry): Promise<object | undefined> {
    return seq === 1 ? { task: (await this.logReader.load(task, seq)).toTask() } : eventOf(task, entry);
  }

  /** 0.3 posts the task at each change of status. It is whole only at rest, or its cost would be quadratic. */
  private async asTask({ task }: PushClaim, { seq, entry }: LoggedEntry): Promise<object | undefined> {
    const event = eventOf(task, entry);
    if (!event || !('statusUpdate' in event)) return undefined;
    const { status } = event.statusUpdate;
    if (!isAtRest(stateOf(status.state))) return writeTask({ id: task.id, contextId: task.contextId, status });
    return writeTask((await this.logReader.load(task, seq)).toTask());
  }
}
