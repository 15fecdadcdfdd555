import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { v7 as uuidv7 } from 'uuid';
import { Settings } from '#config';
import { PeriodicJob, RetentionRepository } from '#persistence';
import { AgentCatalog } from '../agents/agent-catalog.js';
import { LogReader } from '../log/log-reader.js';
import { statusEntry } from '../log/status.js';
import { draft, TaskLog } from '../log/task-log.js';

const BATCH = 1000;
const LONGEST_PAUSE_MS = 60_000;

/** Ends abandoned tasks and deletes old ones, where the settings ask for it. Replicas may sweep side by side. */
@Injectable()
export class Retention implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly sweep: PeriodicJob;

  constructor(
    private readonly repository: RetentionRepository,
    private readonly taskLog: TaskLog,
    private readonly logReader: LogReader,
    private readonly settings: Settings,
    private readonly catalog: AgentCatalog,
  ) {
    const shortest = Math.min(settings.RETAIN_FINISHED ?? Infinity, settings.RETAIN_WAITING ?? Infinity);
    this.sweep = new PeriodicJob('Retention', Math.min(shortest / 2, LONGEST_PAUSE_MS), async () => {
      const swept = [await this.endAbandoned(), await this.deleteFinished()];
      if (swept.includes(BATCH)) this.sweep.wake();
    });
  }

  onApplicationBootstrap(): void {
    if (this.settings.RETAIN_FINISHED ?? this.settings.RETAIN_WAITING) this.sweep.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.sweep.stop();
  }

  private async endAbandoned(): Promise<number> {
    const { RETAIN_WAITING } = this.settings;
    if (!RETAIN_WAITING) return 0;
    const tasks = await this.repository.waitingSince(this.catalog.names, new Date(Date.now() - RETAIN_WAITING), BATCH);
    const reason = { code: 'abandoned' };
    await Promise.all(
      tasks.map(async (task) => {
        const status = statusEntry(task, 'canceled', [{ text: 'No answer came in time' }], { error: reason });
        await this.taskLog.append(task, {
          drafts: [draft(await this.logReader.withEffects(task, status))],
          // An answer that arrives meanwhile wins.
          expected: { fence: task.fence, seq: task.seq },
          actors: [],
          audit: [{ action: 'task.canceled', detail: JSON.stringify(reason) }],
        });
      }),
    );
    return tasks.length;
  }

  private async deleteFinished(): Promise<number> {
    const { RETAIN_FINISHED } = this.settings;
    if (!RETAIN_FINISHED) return 0;
    const cutoff = Math.max(0, Date.now() - RETAIN_FINISHED);
    return this.repository.deleteFinished(this.catalog.names, new Date(cutoff), uuidv7({ msecs: cutoff }), BATCH);
  }
}
