import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Settings } from '#config';
import { type FileContent, type FileOwner, FileSweepRepository, PeriodicJob } from '#persistence';
import { Stores } from './stores/stores.js';

const BATCH = 100;
const LONGEST_PAUSE_MS = 60_000;
/** An outage may be what kept a writer silent. So once it is seen to be overdue, it gets this long to show up. */
const GRACE_LEASES = 2;

/** Deletes the files that nothing needs. Replicas may sweep side by side. */
@Injectable()
export class FileSweep implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(FileSweep.name);
  private readonly job: PeriodicJob;
  private overdue?: { at: Date; graceEndsAt: number };

  constructor(
    private readonly repository: FileSweepRepository,
    private readonly stores: Stores,
    { RETAIN_FINISHED = Infinity, RETAIN_UNUSED_FILES, LEASE }: Settings,
  ) {
    const everyMs = Math.min(RETAIN_FINISHED / 2, RETAIN_UNUSED_FILES / 2, 6 * LEASE, LONGEST_PAUSE_MS);
    this.job = new PeriodicJob('Sweeping files', everyMs, () => this.sweep(GRACE_LEASES * LEASE));
  }

  onApplicationBootstrap(): void {
    this.job.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.job.stop();
  }

  /** Resolves once the bytes of all the user's files are gone. */
  async erase(owner: FileOwner): Promise<void> {
    for (const file of await this.repository.markOwnedBy(owner)) await this.delete(file);
  }

  /** Deletes what an unfinished write left. It never fails: the sweep would come to that too. */
  async discard(file: FileContent): Promise<void> {
    try {
      if (await this.repository.markUnfinished(file.content)) await this.delete(file);
    } catch (error) {
      this.postpone(error);
    }
  }

  private async sweep(graceMs: number): Promise<void> {
    const { overdue } = this;
    const abandonedBy = overdue && performance.now() >= overdue.graceEndsAt ? overdue.at : undefined;
    const { checked, unused } = await this.repository.markUnused(this.stores.reachable, BATCH, abandonedBy);
    for (const file of unused) await this.delete(file).catch(this.postpone);
    if (checked === BATCH) return this.job.wake();
    if (!overdue || abandonedBy) {
      const at = await this.repository.overdueAt();
      this.overdue = at && { at, graceEndsAt: performance.now() + graceMs };
    }
    if (this.overdue) this.job.wakeIn(this.overdue.graceEndsAt - performance.now());
  }

  private async delete({ content, store }: FileContent): Promise<void> {
    await (await this.stores.named(store)).delete(content);
    await this.repository.remove(content);
  }

  private readonly postpone = (error: unknown): void => {
    this.logger.warn(`A file could not be deleted, and is left to a later sweep: ${String(error)}`);
  };
}
