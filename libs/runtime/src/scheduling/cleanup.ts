import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { LeaseRepository, type StoredTask, TaskRepository } from '#persistence';
import { isTerminal } from '#protocol';
import { openChildren } from '../delegation/open-children.js';
import { Orphans } from '../delegation/orphans.js';
import type { Execution } from '../execution/execution.js';
import type { CallRecord } from '../log/entries.js';
import type { TaskRecord } from '../log/task-record.js';

/** For this many leases, an undo waits for a step that ignores its signal. */
const SETTLING_LEASES = 3;

/**
 * Cancels the children of a task that has ended, and has its steps undone. The commit that ended it left it claimable,
 * so if this replica dies first, or something cannot be done now, another claim takes the duty up again.
 */
@Injectable()
export class Cleanup {
  constructor(
    private readonly orphans: Orphans,
    private readonly tasks: TaskRepository,
    private readonly leases: LeaseRepository,
    private readonly settings: Settings,
  ) {}

  /** For an execution that is over, and may not have seen how its task ended. Says whether it queued the undoing. */
  async afterExecution({ record, fence, log, undoableWork = [] }: Execution, calls: CallRecord[]): Promise<boolean> {
    const isOpen = (call: CallRecord): boolean => openChildren(call).length > 0;
    const mayNeedUndo = log.undo !== undefined || record.replayEntries.length > 0;
    if (
      record.parked ||
      (!calls.some(isOpen) &&
        ![...record.calls.values()].some(isOpen) &&
        (record.state === 'completed' || !mayNeedUndo))
    )
      return false;
    const task = await this.tasks.find(record.row.id);
    if (task?.fence !== fence || !isTerminal(task.state)) return false;

    const delay = await this.orphans.cancel(record, task, calls);
    const needsUndo = task.undo === 'pending';
    if (needsUndo) {
      const limit = sleep(SETTLING_LEASES * this.settings.LEASE, undefined, { ref: false });
      await Promise.race([Promise.allSettled(undoableWork), limit]);
    }
    await this.leases.release(task, needsUndo ? 0 : delay);
    return needsUndo;
  }

  /** `undo` gives the time after which the undoing should go on, unless it is through. */
  async run(
    record: TaskRecord,
    task: StoredTask,
    calls: CallRecord[],
    undo: () => Promise<number | undefined>,
  ): Promise<void> {
    const cancel = (hasUndo: boolean) =>
      this.orphans.cancel(
        record,
        task,
        calls.filter((call) => Boolean(call.undo) === hasUndo),
      );
    const [undoableDelay, otherDelay] = await Promise.all([cancel(true), cancel(false)]);
    // A child that could not be canceled may still act, and would do so after its undo.
    const undoDelay = undoableDelay ?? (task.undo === 'pending' ? await undo() : undefined);
    const pending = [undoDelay, otherDelay].filter((delay) => delay !== undefined);
    await this.leases.release(task, pending.length > 0 ? Math.min(...pending) : undefined);
  }
}
