import type { Settings } from '#config';
import type { ClaimFilter, DueTasks } from '#persistence';
import type { HostedAgent } from '../agents/hosted-agent.js';
import { Rotation } from './rotation.js';
import { exceptionsIn, isRunnable } from './runnable.js';
import { Shares, type User } from './shares.js';
import { Slots } from './slots.js';

/** One agent's slots on this replica, and what the replica believes to be in the agent's queue. */
export class AgentQueue {
  readonly slots: Slots;
  /** The tasks that this replica can run, suspects aside. */
  readonly waiting = new Rotation();
  /** The suspects that it can run, by their group size. */
  readonly suspects = new Map<number, Rotation>();
  /** How many tasks are queued for a replica with other code. */
  unrunnable = 0;
  /** What a claim must pass over. */
  except: ClaimFilter['except'] = { skills: [], versionRanges: [] };
  private queued: Shares;

  constructor(
    readonly agent: HostedAgent,
    settings: Settings,
    onClaimable: () => void,
  ) {
    const { concurrency } = agent.options;
    const isQueued = (): boolean => !this.waiting.isEmpty || this.suspects.size > 0;
    const onFree = (user: User): void => {
      if (!isQueued()) return;
      // Whoever came while this task ran goes before its user's next.
      this.waiting.sendBack(user);
      onClaimable();
    };
    this.slots = new Slots(concurrency ?? settings.MAX_CONCURRENT_RUNS, concurrency !== undefined, {
      isQueued,
      onFree,
    });
    this.queued = new Shares(settings.MAX_QUEUED_TASKS);
  }

  /** A newcomer passes queued tasks only if they are other users', and it is short of its share. */
  mayStart(user: User): boolean {
    if (this.waiting.isEmpty) return this.slots.hasRoomFor(user);
    return this.waiting.countOf(user) === 0 && this.slots.mayBorrow(user);
  }

  /** Says whether there was room. Woken tasks are queued past any limit, so only a tenant's own count against it. */
  enqueue(user: User, runsHere: boolean): boolean {
    const { queued } = this;
    if (queued.total >= queued.limit && !queued.mayBorrow(user, queued.ofTenant(user.tenant))) return false;
    queued.add(user, 1);
    if (runsHere) this.waiting.add(user, 1);
    else this.unrunnable++;
    return true;
  }

  dequeue(user: User): void {
    if (this.queued.ofUser(user) > 0) this.queued.add(user, -1);
  }

  /** Replaces what it believed with what a survey found. */
  update(due: DueTasks[]): void {
    const waiting = new Rotation();
    this.queued = new Shares(this.queued.limit);
    this.suspects.clear();
    this.unrunnable = 0;
    this.except = exceptionsIn(this.agent, due);
    for (const tasks of due) {
      const { groupSize, count } = tasks;
      this.queued.add(tasks, count);
      if (!isRunnable(this.agent, tasks)) this.unrunnable += count;
      else if (groupSize === null) waiting.add(tasks, count);
      else this.suspectsOf(groupSize).add(tasks, count);
    }
    this.waiting.update(waiting);
  }

  private suspectsOf(groupSize: number): Rotation {
    if (!this.suspects.has(groupSize)) this.suspects.set(groupSize, new Rotation());
    return this.suspects.get(groupSize)!;
  }
}
