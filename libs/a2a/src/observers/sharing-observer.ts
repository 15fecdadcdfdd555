import { Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { AgentCatalog, RuntimeEvents } from '#runtime';
import { idsOf, Metrics } from '#telemetry';

/** Tells metrics and logs of tasks that endanger others, or are held back for them. */
@Injectable()
export class SharingObserver implements OnModuleInit {
  private readonly logger = new Logger('Tasks');

  constructor(
    events: RuntimeEvents,
    private readonly metrics: Metrics,
    private readonly catalog: AgentCatalog,
  ) {
    events.on('takenOver', ({ agent }, apart) => metrics.setApart.inc({ agent }, Number(apart)));
    events.on('threwUncaught', ({ agent, skill }) => metrics.uncaught.inc({ agent, skill }));
    events.on('heldBack', ({ agent, skill }) => metrics.heldBack.inc({ agent, skill }));
    events.on('blocked', (task, ms) => {
      metrics.blocked.inc({ agent: task?.agent ?? '', skill: task?.skill ?? '' }, ms / 1000);
      const blocker = task && { ...idsOf(task), skill: task.skill };
      this.logger.warn('The event loop was blocked', { ...blocker, ms: Math.round(ms) });
    });
  }

  /** Prometheus sees no increase in a series that begins above zero. */
  onModuleInit(): void {
    for (const { name: agent, skills } of this.catalog.all) {
      this.metrics.setApart.inc({ agent }, 0);
      for (const { id: skill } of skills) this.metrics.blocked.inc({ agent, skill }, 0);
    }
  }
}
