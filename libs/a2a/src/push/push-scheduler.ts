import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Settings } from '#config';
import { isUnavailable, PushRepository } from '#persistence';
import { isTerminal } from '#protocol';
import { AgentCatalog, Feed } from '#runtime';
import { PushDelivery } from './push-delivery.js';

const BUSY_POLL_MS = 20;
const IDLE_POLL_MS = 1000;
const MOST_WATCHED = 10_000;
/** On shutdown, a request that takes longer is cut, and another replica repeats it. */
const LAST_REQUESTS_MS = 1000;

/**
 * Claims the webhooks that have events waiting. It polls, so that a commit never has to know about webhooks: quickly
 * while they are in use, and ever more slowly while they are not. News of a commit makes it quick again.
 */
@Injectable()
export class PushScheduler implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly logger = new Logger(PushScheduler.name);
  private readonly deliveries = new Set<Promise<void>>();
  private readonly stopping = new AbortController();
  /** Tasks known to have a webhook. News of any others costs no query. */
  private readonly watched = new LRUCache<string, true>({ maxSize: MOST_WATCHED, sizeCalculation: () => 1 });
  private pollMs = IDLE_POLL_MS;
  private timer?: NodeJS.Timeout;
  private polling?: Promise<void>;

  constructor(
    private readonly settings: Settings,
    private readonly catalog: AgentCatalog,
    private readonly feed: Feed,
    private readonly repository: PushRepository,
    private readonly delivery: PushDelivery,
  ) {}

  onApplicationBootstrap(): void {
    const hear = (taskId: string): void => {
      if (this.watched.has(taskId)) this.expectWork();
    };
    this.feed.changes.on('here', hear).on('elsewhere', hear);
    this.schedule();
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    clearTimeout(this.timer);
    await this.polling;
    await Promise.race([Promise.all(this.deliveries), sleep(LAST_REQUESTS_MS, undefined, { ref: false })]);
    await this.delivery.close();
    await Promise.all(this.deliveries);
  }

  expectWork(): void {
    if (this.pollMs === BUSY_POLL_MS) return;
    this.pollMs = BUSY_POLL_MS;
    if (!this.polling) this.schedule();
  }

  watch(taskId: string): void {
    this.watched.set(taskId, true);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    if (this.stopping.signal.aborted) return;
    this.timer = setTimeout(() => {
      this.pollMs = Math.min(this.pollMs * 1.5, IDLE_POLL_MS);
      this.polling = this.claim()
        .catch((error: unknown) => this.report(error))
        .finally(() => {
          this.polling = undefined;
          this.schedule();
        });
    }, this.pollMs).unref();
  }

  private async claim(): Promise<void> {
    const room = this.settings.PUSH_CONCURRENCY - this.deliveries.size;
    if (room === 0) return;
    const agents = this.catalog.all.map(({ name }) => name);
    for (const claim of await this.repository.claim(agents, room, this.delivery.leaseMs)) {
      if (isTerminal(claim.task.state)) this.watched.delete(claim.task.id);
      else this.watch(claim.task.id);
      const delivery: Promise<void> = this.delivery
        .deliver(claim, this.stopping.signal)
        .catch((error: unknown) => this.report(error))
        .finally(() => {
          this.deliveries.delete(delivery);
          this.expectWork();
        });
      this.deliveries.add(delivery);
    }
  }

  /** Nothing is lost: the claim expires, and the webhook goes on from its cursor. */
  private report(error: unknown): void {
    if (!isUnavailable(error)) this.logger.error(error);
  }
}
