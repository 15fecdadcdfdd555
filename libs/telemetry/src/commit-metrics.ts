import { Histogram, Registry } from 'prom-client';

/** Those of a database connection, which the apps in one process may share. */
export class CommitMetrics {
  readonly registry = new Registry();

  private readonly duration = new Histogram({
    name: 'rookery_commit_duration_seconds',
    help: 'How long PostgreSQL took to commit a batch of task writes.',
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 0.5, 2.5, 10],
    registers: [this.registry],
  });

  private readonly batchSize = new Histogram({
    name: 'rookery_commit_batch_size',
    help: 'Task writes that shared one commit.',
    buckets: [1, 2, 4, 8, 16, 32, 64, 256, 1000],
    registers: [this.registry],
  });

  /** `startedAt` is by `performance.now()`. */
  committed(writes: number, startedAt: number): void {
    this.duration.observe((performance.now() - startedAt) / 1000);
    this.batchSize.observe(writes);
  }
}
