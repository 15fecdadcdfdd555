import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type FairShare, memoryBudgetOf, type Party, type Reservation } from '#capacity';
import { Settings } from '#config';
import type { Claimed } from '#persistence';
import { LogReader } from '../log/log-reader.js';
import { executionCost } from '../log/record-memory.js';
import type { TaskRecord } from '../log/task-record.js';

/** A task that costs more than this part of the budget is charged only that, and so runs once it is almost alone. */
const LARGEST_PART = 0.8;
/** Claims leave this part free, so that a user whose tasks fill the budget can still read and cancel them. */
const LEFT_FOR_REQUESTS = 1 / 32;
/** By then another replica may have run the task. */
const PASSED_OVER_MS = 60_000;

class NoRoom extends Error {}

/** Charges tasks to the memory budget. One that does not fit stays queued, and those behind it go ahead. */
@Injectable()
export class TaskMemory {
  private readonly budget: FairShare;
  private readonly passedOver: LRUCache<string, { party: Party; cost: number }>;

  constructor(
    private readonly logReader: LogReader,
    settings: Settings,
  ) {
    this.budget = memoryBudgetOf(settings);
    const maxSize = 2 * settings.MAX_QUEUED_TASKS;
    this.passedOver = new LRUCache({ maxSize, sizeCalculation: () => 1, ttl: PASSED_OVER_MS });
  }

  get awaitingMemory(): number {
    this.passedOver.purgeStale();
    return this.passedOver.size;
  }

  /** The tasks that did not fit when they were claimed, and still would not. */
  withoutRoom(): string[] {
    if (this.passedOver.size === 0) return [];
    const ids: string[] = [];
    const trials: Reservation[] = [];
    const oldestFirst = [...this.passedOver.rkeys()];
    for (const id of oldestFirst) {
      const task = this.passedOver.peek(id);
      if (!task) continue;
      const trial = this.budget.open(task.party);
      trials.push(trial);
      if (this.tryReach(trial, task.cost)) this.passedOver.delete(id);
      else ids.push(id);
    }
    for (const trial of trials) trial.release();
    return ids;
  }

  /** Gives nothing if there is no room for the task. Otherwise the record is charged until its `memory` is released. */
  async load(task: Claimed): Promise<TaskRecord | undefined> {
    const memory = this.budget.open(task);
    let weight = 0;
    try {
      const record = await this.logReader.resume(task, task.opening, (more) => {
        if (!this.tryReach(memory, executionCost((weight += more)))) throw new NoRoom();
      });
      record.memory = memory;
      return record;
    } catch (error) {
      memory.release();
      if (!(error instanceof NoRoom)) throw error;
      const { tenant, subject } = task;
      this.passedOver.set(task.id, { party: { tenant, subject }, cost: executionCost(weight) });
      return undefined;
    }
  }

  /** For a task that starts. A new turn's room was found by the request that brought it. */
  charge(record: TaskRecord): Reservation {
    const memory = (record.memory ??= this.budget.open(record.row));
    memory.force(Math.max(executionCost(record.weight) - memory.amount, 0));
    return memory;
  }

  private tryReach(memory: Reservation, cost: number): boolean {
    const { capacity } = this.budget;
    const more = Math.min(cost, Math.floor(capacity * LARGEST_PART)) - memory.amount;
    if (more <= 0) return true;
    if (!this.budget.admits(memory.party, more + Math.floor(capacity * LEFT_FOR_REQUESTS))) return false;
    memory.force(more);
    return true;
  }
}
