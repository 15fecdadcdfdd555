import { Injectable, Logger } from '@nestjs/common';
import { type Dispatcher, request } from 'undici';
import { SecretBox } from '#auth';
import { memoryBudgetOf } from '#capacity';
import { guardedDispatcher } from '#client';
import { Settings } from '#config';
import { type PushClaim, PushRepository } from '#persistence';
import { exponentialBackoffMs } from '#runtime';
import { idsOf, Metrics } from '#telemetry';
import { type Notification, Notifications } from './notifications.js';
import { credentialsOf, decryptWebhook } from './webhook.js';

const MAX_BACKOFF_MS = 10 * 60_000;
/** An event is held as it was stored, parsed, as text and as bytes. */
const COPIES = 4;
const MEMORY_RETRY_MS = 500;

/** Posts a claimed webhook's events, one at a time. The cursor moves only after a 2xx, so none is lost or overtaken. */
@Injectable()
export class PushDelivery {
  /** Long enough for one request. It is renewed after each. */
  readonly leaseMs: number;
  private readonly logger = new Logger(PushDelivery.name);
  private readonly dispatcher: Dispatcher;

  constructor(
    private readonly settings: Settings,
    private readonly repository: PushRepository,
    private readonly notifications: Notifications,
    private readonly box: SecretBox,
    private readonly metrics: Metrics,
  ) {
    this.leaseMs = settings.PUSH_TIMEOUT + settings.LEASE;
    this.dispatcher = guardedDispatcher(settings);
  }

  /** Returns when it has caught up, has failed, or has had its turn: a slow receiver must not hold a place for good. */
  async deliver(claim: PushClaim, stopping: AbortSignal): Promise<void> {
    const { task, version, cursor, failures } = claim;
    const memory = memoryBudgetOf(this.settings).open(task);
    // 0.3 posts the whole task, and 1.0 one entry at a time.
    const size = version === '0.3' ? task.size : Math.min(task.size, this.settings.MAX_REQUEST_BYTES);
    try {
      if (memory.tryOverdraw(size * COPIES, 'webhook')) await this.postWaiting(claim, stopping);
      else await this.repository.release(claim, { cursor, failures, waitMs: MEMORY_RETRY_MS });
    } finally {
      memory.release();
    }
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private async postWaiting(claim: PushClaim, stopping: AbortSignal): Promise<void> {
    const turnEnds = Date.now() + this.settings.PUSH_TIMEOUT;
    let { cursor, failures } = claim;
    for await (const notification of this.notifications.waitingFor(claim)) {
      if (stopping.aborted || Date.now() > turnEnds) return this.repository.release(claim, { cursor, failures });
      const problem = await this.post(claim, notification).catch((error: Error) => error.message || error.name);
      this.metrics.deliveries.inc({ outcome: problem ? 'failed' : 'delivered' });
      if (problem) return this.backOff(claim, cursor, failures + 1, problem);
      [cursor, failures] = [notification.seq, 0];
      if (!(await this.repository.advance(claim, cursor, this.leaseMs))) {
        return this.repository.release(claim, { cursor, failures });
      }
    }
    await this.repository.release(claim, { cursor: claim.task.seq, failures });
  }

  /** Gives what went wrong, if anything did. */
  private async post({ encrypted }: PushClaim, { seq, mediaType, body }: Notification): Promise<string | undefined> {
    const webhook = decryptWebhook(this.box, encrypted);
    const { statusCode, body: answer } = await request(webhook.url, {
      method: 'POST',
      headers: { 'content-type': mediaType, 'rookery-event-id': String(seq), ...credentialsOf(webhook) },
      body: JSON.stringify(body),
      dispatcher: this.dispatcher,
      signal: AbortSignal.timeout(this.settings.PUSH_TIMEOUT),
    });
    await answer.dump().catch(() => {});
    return statusCode < 300 ? undefined : `it answered ${statusCode}`;
  }

  private backOff(claim: PushClaim, cursor: number, failures: number, problem: string): Promise<void> {
    const { PUSH_BACKOFF, PUSH_MAX_ATTEMPTS } = this.settings;
    const ids = idsOf(claim.task);
    if (failures >= PUSH_MAX_ATTEMPTS) {
      this.logger.warn(`A webhook failed ${failures} times, and its waiting events are set aside: ${problem}`, ids);
      return this.repository.giveUp(claim, { cursor, failures }, problem);
    }
    if (failures === 1) this.logger.warn(`A webhook failed, and will be tried again: ${problem}`, ids);
    const waitMs = exponentialBackoffMs(failures, PUSH_BACKOFF, MAX_BACKOFF_MS);
    return this.repository.release(claim, { cursor, failures, waitMs });
  }
}
