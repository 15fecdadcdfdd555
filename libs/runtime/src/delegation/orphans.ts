import { Injectable, Logger } from '@nestjs/common';
import { TaskFailure } from '#agent';
import type { StoredTask } from '#persistence';
import { PeerError, type PeerSession } from '#registry';
import { idsOf } from '#telemetry';
import { isUndoKey } from '../execution/undos.js';
import type { Attempt, CallRecord } from '../log/entries.js';
import { callerOfTask } from '../log/ownership.js';
import type { TaskRecord } from '../log/task-record.js';
import { Delegator } from './delegator.js';
import { openChildren } from './open-children.js';

const LONGEST_RETRY_MS = 5 * 60_000;
const GIVE_UP_MS = 24 * 60 * 60_000;

/**
 * Cancels the children of a task that has ended. The commit that ended it left it claimable, so if this replica
 * dies first, or a child cannot be reached, another claim takes the duty up again.
 */
@Injectable()
export class Orphans {
  private readonly logger = new Logger(Orphans.name);

  constructor(private readonly delegator: Delegator) {}

  /** Gives the time after which to try again, if a child could not be reached. The calls of undos are left to run. */
  async cancel(parent: TaskRecord, task: StoredTask, calls: CallRecord[]): Promise<number | undefined> {
    const open = calls.filter(({ within }) => !isUndoKey(within)).flatMap(openChildren);
    const settled = await Promise.all(open.map((attempt) => this.cancelChild(parent, attempt)));
    const endedMs = Date.now() - task.updatedAt.getTime();
    const isDone = settled.every(Boolean) || endedMs > GIVE_UP_MS;
    return isDone ? undefined : Math.min(1000 + Math.round(endedMs / 4), LONGEST_RETRY_MS);
  }

  /** Says whether there is nothing more to try. */
  private async cancelChild(parent: TaskRecord, attempt: Attempt): Promise<boolean> {
    const { directory, settings } = this.delegator;
    try {
      const peer = await directory.locate(attempt.agent, attempt.version, attempt.skill, callerOfTask(parent));
      const instance =
        (!peer.enrolled && peer.instances.find(({ url }) => url === attempt.url)) ||
        this.delegator
          .balancerOf(peer)
          .pick(peer.enrolled ? await this.delegator.replicasOf(parent, peer) : peer.instances, []);
      const session = this.delegator.connect(parent, peer, instance, AbortSignal.timeout(2 * settings.CONNECT_TIMEOUT));
      const taskId = attempt.taskId ?? (peer.enrolled ? await findChild(session, attempt) : undefined);
      if (taskId) await session.cancel(taskId);
      // A message that was still on its way gets one lease to arrive.
      return taskId !== undefined || !peer.enrolled || Date.now() - Date.parse(attempt.startedAt) > settings.LEASE;
    } catch (error) {
      if (!(error instanceof PeerError || error instanceof TaskFailure)) throw error;
      this.logger.warn(`A child at ${attempt.agent} could not be canceled: ${error.message}`, idsOf(parent.row));
      return error instanceof PeerError && error.kind === 'refused';
    }
  }
}

/** Looks for a child whose id never arrived. Sending its message again could start it. */
async function findChild(
  session: PeerSession,
  { messageId, contextId, startedAt }: Attempt,
): Promise<string | undefined> {
  // A minute allows for the two clocks.
  const statusTimestampAfter = new Date(Date.parse(startedAt) - 60_000).toISOString();
  let pageToken: string | undefined;
  do {
    const page = await session.list({ contextId, statusTimestampAfter, pageToken });
    const child = page.tasks.find(({ history }) => history?.[0]?.messageId === messageId);
    if (child) return child.id;
    pageToken = page.nextPageToken;
  } while (pageToken);
  return undefined;
}
