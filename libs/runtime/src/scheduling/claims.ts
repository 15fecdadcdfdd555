import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { type Claimed, PeriodicJob, QueueRepository } from '#persistence';
import { LOG_FORMAT } from '../log/entries.js';
import type { AgentQueue } from './agent-queue.js';
import { Executor } from './executor.js';
import { Leases } from './leases.js';
import { Probation } from './probation.js';
import { Queues } from './queues.js';
import type { Rotation } from './rotation.js';
import { TaskMemory } from './task-memory.js';

const POLL_MS = 1000;
const CLAIM_BATCH = 100;
/** A survey's cost grows with the queue, and so does the time for which claims go on from it. */
const SURVEY_LASTS_MS = { perTask: 0.01, perRow: 0.1 };

/** Takes tasks from the queues in PostgreSQL, as slots allow. */
@Injectable()
export class Claims {
  readonly job: PeriodicJob;
  private readonly probation = new Probation();
  private surveyDueAt = 0;

  constructor(
    private readonly queues: Queues,
    private readonly repository: QueueRepository,
    private readonly leases: Leases,
    private readonly executor: Executor,
    private readonly memory: TaskMemory,
    private readonly settings: Settings,
  ) {
    this.job = new PeriodicJob('Claiming tasks', Math.min(POLL_MS, settings.LEASE / 4), () => this.claimAll());
    queues.onClaimable = () => this.job.wake();
  }

  private async claimAll(): Promise<void> {
    if (performance.now() >= this.surveyDueAt) await this.survey();
    else this.job.wakeIn(this.surveyDueAt - performance.now());
    await this.claimSuspects();
    await Promise.all(this.queues.all.map((queue) => this.claim(queue, queue.waiting, CLAIM_BATCH)));
  }

  private async survey(): Promise<void> {
    const due = await this.repository.survey(this.queues.agents, this.settings.MAX_QUEUED_TASKS);
    for (const queue of this.queues.all) queue.update(due.filter(({ agent }) => agent === queue.agent.name));
    const { perTask, perRow } = SURVEY_LASTS_MS;
    const lastsMs = due.reduce((sum, { count }) => sum + perRow + count * perTask, 0);
    this.surveyDueAt = performance.now() + Math.min(lastsMs, POLL_MS);
  }

  /** The smallest groups go first, so that a suspect who was cleared too soon cannot crash beside them again. */
  private async claimSuspects(): Promise<void> {
    const groups = this.queues.all
      .flatMap((queue) => [...queue.suspects].map(([groupSize, suspects]) => ({ queue, groupSize, suspects })))
      .sort((a, b) => a.groupSize - b.groupSize);
    for (const { queue, groupSize, suspects } of groups) {
      const room = this.probation.roomFor(groupSize);
      if (room <= 0) return;
      await this.claim(queue, suspects, room, groupSize);
      if (suspects.isEmpty) queue.suspects.delete(groupSize);
      else if (queue.slots.free > 0) return;
    }
  }

  /** Claims in batches, until it has `most` tasks, or no user has both tasks and room. */
  private async claim(queue: AgentQueue, rotation: Rotation, most: number, groupSize?: number): Promise<void> {
    for (let left = most; left > 0;) {
      const claimed = await this.claimBatch(queue, rotation, Math.min(left, CLAIM_BATCH), groupSize);
      if (claimed === undefined) return;
      left -= claimed;
    }
    if (!rotation.isEmpty) this.job.wake();
  }

  /** Gives the number that it got, or nothing if it had none to ask for. */
  private async claimBatch(
    queue: AgentQueue,
    rotation: Rotation,
    most: number,
    groupSize?: number,
  ): Promise<number | undefined> {
    const { agent, slots, except } = queue;
    const users = rotation.takeSlots(slots, most);
    if (users.length === 0) return undefined;
    const counts = new Map<string, number>();
    for (const { owner } of users) counts.set(owner, (counts.get(owner) ?? 0) + 1);
    const at = performance.now();
    let claimed: Claimed[] = [];
    try {
      const filter = { groupSize, logFormat: LOG_FORMAT, except: { ...except, ids: this.memory.withoutRoom() } };
      claimed = await this.repository.claim(agent.name, this.leases.newLease(), counts, filter);
    } finally {
      for (const { owner } of claimed) counts.set(owner, counts.get(owner)! - 1);
      for (const user of users) {
        const missing = counts.get(user.owner)!;
        if (missing === 0) continue;
        // Other replicas have claimed the rest of this user's tasks.
        counts.set(user.owner, missing - 1);
        rotation.add(user, -rotation.countOf(user));
        slots.putBack(user);
      }
    }
    for (const task of claimed) this.resume(queue, task, at, groupSize);
    return claimed.length;
  }

  private resume(queue: AgentQueue, task: Claimed, at: number, groupSize?: number): void {
    queue.dequeue(task);
    if (groupSize === undefined) return void this.executor.resume(queue.agent, task, at);
    const suspect = this.probation.begin(groupSize, task.probationMs!);
    void this.executor.resume(queue.agent, task, at, suspect).then(() => {
      this.probation.end(suspect);
      this.job.wake();
    });
  }
}
