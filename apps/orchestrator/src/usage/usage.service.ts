import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { Run, UsageReport } from '#api';
import { Settings } from '#config';
import { PeriodicJob, type TaskRow, UsageRepository } from '#persistence';
import type { UsageQuery } from './usage.schemas.js';

const SWEEP_MS = 10_000;
const BATCH = 5000;

/** Reports what models have used, and deletes that record when it is old. */
@Injectable()
export class UsageService implements OnModuleInit, OnModuleDestroy {
  /** Until some app has used a model, showing a run costs no query. */
  private inUse = false;
  private unlisten?: () => void;
  private readonly sweep = new PeriodicJob('Usage retention', SWEEP_MS, async () => {
    if (!this.inUse && !(await this.usage.any())) return;
    this.inUse = true;
    const cutoff = new Date(Math.max(0, Date.now() - this.settings.RETAIN_USAGE));
    if ((await this.usage.deleteBefore(cutoff, BATCH)) === BATCH) this.sweep.wake();
  });

  constructor(
    private readonly usage: UsageRepository,
    private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    this.unlisten = this.usage.onFirstUse(() => (this.inUse = true));
    this.sweep.start();
  }

  onModuleDestroy(): Promise<void> {
    this.unlisten?.();
    return this.sweep.stop();
  }

  async report(tenant: string, { by, limit, ...query }: UsageQuery): Promise<UsageReport> {
    const filter = { ...query, tenant };
    const [total, groups] = await Promise.all([this.usage.total(filter), this.usage.groups(filter, by, limit)]);
    return { ...priced(total), items: groups.map(priced) };
  }

  /** Of the run's whole tree of tasks, and of the runs that it retries or is retried by. */
  async ofRun({ id, rootId, tenant }: TaskRow): Promise<NonNullable<Run['usage']>> {
    if (!this.inUse) return { inputTokens: 0, outputTokens: 0 };
    const { inputTokens, outputTokens, cost } = priced(await this.usage.total({ tenant, runId: rootId ?? id }));
    return { inputTokens, outputTokens, cost };
  }
}

function priced<Total extends { cost: number | null }>(total: Total): Omit<Total, 'cost'> & { cost?: number } {
  return { ...total, cost: total.cost ?? undefined };
}
