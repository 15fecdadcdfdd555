import { type BeforeApplicationShutdown, Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { Settings } from '#config';
import { PeriodicJob, SealRepository } from '#persistence';
import { SealKeys } from './seal-keys.js';

const EVERY_MS = 60_000;
/** Sealing waits while rows are deleted, so each step is short. */
const ROWS_PER_STEP = 20_000;

/** Prunes the audit log from its old end, by whole seals, and leaves a signed note of where the chain now begins. */
@Injectable()
export class AuditRetention implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly logger = new Logger('Audit');
  private pruning?: PeriodicJob;
  private stopped = false;

  constructor(
    private readonly seals: SealRepository,
    private readonly settings: Settings,
    private readonly keys: SealKeys,
  ) {}

  onApplicationBootstrap(): void {
    const { RETAIN_AUDIT } = this.settings;
    if (!RETAIN_AUDIT) return;
    this.pruning = new PeriodicJob('Pruning the audit log', Math.min(RETAIN_AUDIT, EVERY_MS), () =>
      this.prune(RETAIN_AUDIT),
    );
    this.pruning.start();
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopped = true;
    await this.pruning?.stop();
  }

  async prune(ageMs: number): Promise<void> {
    while (!this.stopped) {
      const seal = await this.seals.expired(ageMs, ROWS_PER_STEP);
      if (!seal) return;
      // Otherwise backdating a seal would get its rows deleted, and the deletion would verify.
      if (!this.keys.isAuthentic(seal))
        return this.logger.error(`Pruning stops at seal ${seal.seq}, which does not verify`);
      await this.seals.prune(this.keys.startAfter(seal));
    }
  }
}
