import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** One app's metrics. No label takes a caller's text. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();

  readonly tasks = new Counter({
    name: 'rookery_tasks_total',
    help: 'Tasks that ended or began to wait, by the state that they reached.',
    labelNames: ['agent', 'skill', 'state'],
    registers: [this.registry],
  });

  readonly taskDuration = new Histogram({
    name: 'rookery_task_duration_seconds',
    help: 'How long a run took, to its last commit.',
    labelNames: ['agent', 'skill'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300, 1800],
    registers: [this.registry],
  });

  /** `running` gives the agent of each run. It is read at each scrape, and so costs a task nothing. */
  watchRuns(running: () => string[], agents: string[]): void {
    const gauge = new Gauge({
      name: 'rookery_tasks_running',
      help: 'Runs in this process.',
      labelNames: ['agent'],
      registers: [this.registry],
      collect: () => {
        for (const agent of agents) gauge.set({ agent }, 0);
        for (const agent of running()) gauge.inc({ agent });
      },
    });
  }
}
