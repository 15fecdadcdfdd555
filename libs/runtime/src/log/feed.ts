import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { FairShare, memoryBudgetOf, type Party } from '#capacity';
import { Settings } from '#config';
import { Database, LogRepository, PeriodicJob, TaskRepository, type TaskRow } from '#persistence';
import { A2aError, taskNotFound } from '#protocol';
import { AgentCatalog } from '../agents/agent-catalog.js';
import { Follower } from './follower.js';
import type { LoggedEntry } from './task-record.js';

const POLL_MS = 500;
/** NOTIFY takes a lock on the whole cluster, so a busy replica gathers its hints for this long. */
const HINT_INTERVAL_MS = 20;
/** A task whose caller has not been told its id goes without hints for this long. Most such tasks are over by then. */
const UNDISCLOSED_MS = 250;
/** As many as fit in NOTIFY's 8000 bytes. */
const IDS_PER_HINT = 200;

/** Carries the news of commits to those who follow a task, on this replica and on the others. */
@Injectable()
export class Feed implements OnApplicationBootstrap {
  /** Names each task that was written to. What happened elsewhere is only a hint, and may be missed. */
  readonly changes = new EventEmitter<Record<'here' | 'elsewhere', [taskId: string]>>();
  /** Open streams and blocked sends. */
  readonly streams: FairShare;

  private readonly sender = randomUUID();
  private readonly followers = new Map<string, Set<Follower>>();
  private readonly poll = new PeriodicJob('Polling followed tasks', POLL_MS, () => this.pollHeads());
  private unlisten: (() => void)[] = [];
  private changed = new Map<string, string[]>();
  /** Until when each task's commits are not hinted at. */
  private readonly unhinted = new Map<string, number>();
  private hinting = false;
  private stopping?: A2aError;

  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly logs: LogRepository,
    private readonly catalog: AgentCatalog,
    private readonly settings: Settings,
  ) {
    this.streams = new FairShare(settings.MAX_STREAMS);
  }

  onApplicationBootstrap(): void {
    this.unlisten = this.catalog.all.map(({ name }) =>
      this.database.listen(channelOf(name), (hint) => this.hear(hint)),
    );
    this.poll.start();
  }

  /** `current` says that `after` has only just been committed, which saves a read. If more was, the poll finds it. */
  follow(reader: Party, taskId: string, after: number, current = false): Follower {
    const followers = this.followers.get(taskId) ?? new Set();
    const pageAfter = (seq: number) => this.database.reads.run(reader, () => this.logs.page(taskId, seq));
    const place = this.streams.open(reader);
    place.force(1);
    const follower = new Follower(after, !current, pageAfter, memoryBudgetOf(this.settings).open(reader), (closed) => {
      place.release();
      followers.delete(closed);
      if (followers.size === 0) this.followers.delete(taskId);
    });
    this.followers.set(taskId, followers.add(follower));
    if (this.stopping) follower.close(this.stopping);
    return follower;
  }

  publish(task: TaskRow, entries: LoggedEntry[]): void {
    this.followers.get(task.id)?.forEach((follower) => follower.offer(entries));
    this.changes.emit('here', task.id);
    if (performance.now() < (this.unhinted.get(task.id) ?? 0)) return;
    const ids = this.changed.get(task.agent);
    if (ids) ids.push(task.id);
    else this.changed.set(task.agent, [task.id]);
    if (!this.hinting) void this.hint();
  }

  /**
   * Runs a new task whose caller waits for it here, and has not learnt its id. Followers on other replicas are rare
   * then, and the poll serves them meanwhile.
   */
  async undisclosed(taskId: string, run: () => Promise<void>): Promise<void> {
    this.unhinted.set(taskId, performance.now() + UNDISCLOSED_MS);
    try {
      await run();
    } finally {
      this.unhinted.delete(taskId);
    }
  }

  /** Ends every stream, telling its reader to go on at another replica. */
  async close(): Promise<void> {
    for (const unlisten of this.unlisten) unlisten();
    await this.poll.stop();
    await this.sendHints();
    this.stopping = new A2aError('Unavailable', 'This replica is stopping. The task goes on: subscribe to it again');
    for (const followers of this.followers.values()) followers.forEach((follower) => follower.close(this.stopping));
  }

  private async hint(): Promise<void> {
    this.hinting = true;
    while (this.changed.size > 0) {
      // The callers' answers go out first.
      await new Promise(setImmediate);
      await Promise.all([this.sendHints(), sleep(HINT_INTERVAL_MS)]);
    }
    this.hinting = false;
  }

  private async sendHints(): Promise<void> {
    const changed = this.changed;
    this.changed = new Map();
    for (const [agent, repeated] of changed) {
      const ids = [...new Set(repeated)];
      for (let from = 0; from < ids.length; from += IDS_PER_HINT) {
        await this.database.notify(
          channelOf(agent),
          `${this.sender} ${ids.slice(from, from + IDS_PER_HINT).join(' ')}`,
        );
      }
    }
  }

  private hear(hint: string): void {
    if (hint.startsWith(this.sender)) return;
    for (const taskId of hint.split(' ').slice(1)) {
      this.followers.get(taskId)?.forEach((follower) => follower.notifyHead());
      this.changes.emit('elsewhere', taskId);
    }
  }

  /** Hints can be lost, and a transaction pooler drops them all. */
  private async pollHeads(): Promise<void> {
    const ids = [...this.followers.keys()];
    if (ids.length === 0) return;
    const heads = new Map((await this.tasks.heads(ids)).map(({ id, seq }) => [id, seq]));
    for (const id of ids) {
      const head = heads.get(id);
      this.followers
        .get(id)
        ?.forEach((follower) => (head ? follower.notifyHead(head) : follower.close(taskNotFound())));
    }
  }
}

function channelOf(agent: string): string {
  return `tasks:${agent}`;
}
