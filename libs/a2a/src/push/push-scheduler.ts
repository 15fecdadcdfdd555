import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { claimPicked, FairShare, type Reservation } from '#capacity';
import { Settings } from '#config';
import { isUnavailable, PeriodicJob, type PushClaim, PushRepository } from '#persistence';
import { isTerminal } from '#protocol';
import { AgentCatalog, Feed } from '#runtime';
import { Metrics } from '#telemetry';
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
  private readonly places: FairShare;
  private readonly stopping = new AbortController();
  /** Tasks known to have a webhook. News of any others costs no query. */
  private readonly watched = new LRUCache<string, true>({ maxSize: MOST_WATCHED, sizeCalculation: () => 1 });
  private pollMs = IDLE_POLL_MS;
  private readonly polling = new PeriodicJob('Claiming webhooks', IDLE_POLL_MS, () => this.poll());

  constructor(
    settings: Settings,
    private readonly catalog: AgentCatalog,
    private readonly feed: Feed,
    private readonly repository: PushRepository,
    private readonly delivery: PushDelivery,
    metrics: Metrics,
  ) {
    this.places = new FairShare(settings.PUSH_CONCURRENCY);
    metrics.watchCapacity('webhooks', this.places);
  }

  onApplicationBootstrap(): void {
    const hear = (taskId: string): void => {
      if (this.watched.has(taskId)) this.expectWork();
    };
    this.feed.changes.on('here', hear).on('elsewhere', hear);
    this.polling.start();
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.polling.stop();
    await Promise.race([Promise.all(this.deliveries), sleep(LAST_REQUESTS_MS, undefined, { ref: false })]);
    await this.delivery.close();
    await Promise.all(this.deliveries);
  }

  expectWork(): void {
    if (this.pollMs === BUSY_POLL_MS) return;
    this.pollMs = BUSY_POLL_MS;
    this.polling.wakeIn(BUSY_POLL_MS);
  }

  watch(taskId: string): void {
    this.watched.set(taskId, true);
  }

  private poll(): Promise<void> {
    this.pollMs = Math.min(this.pollMs * 1.5, IDLE_POLL_MS);
    return this.claim().finally(() => this.polling.wakeIn(this.pollMs));
  }

  private async claim(): Promise<void> {
    const { capacity, used } = this.places;
    if (used >= capacity) return;
    const picked = this.places.pick(await this.repository.due(this.catalog.names, 2 * capacity));
    const claimed = await claimPicked(
      picked,
      (webhooks) => this.repository.claim(webhooks, this.delivery.leaseMs),
      (webhook) => ('task' in webhook ? webhook.task.id : webhook.taskId) + webhook.configId,
    );
    for (const [claim, place] of claimed) this.start(claim, place);
  }

  private start(claim: PushClaim, place: Reservation): void {
    if (isTerminal(claim.task.state)) this.watched.delete(claim.task.id);
    else this.watch(claim.task.id);
    const delivery: Promise<void> = this.delivery
      .deliver(claim, this.stopping.signal)
      .catch((error: unknown) => this.report(error))
      .finally(() => {
        this.deliveries.delete(delivery);
        place.release();
        this.expectWork();
      });
    this.deliveries.add(delivery);
  }

  /** Nothing is lost: the claim expires, and the webhook goes on from its cursor. */
  private report(error: unknown): void {
    if (!isUnavailable(error)) this.logger.error(error);
  }
}
