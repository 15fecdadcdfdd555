import { Injectable, type OnModuleInit } from '@nestjs/common';
import { memoryBudgetOf } from '#capacity';
import { Settings } from '#config';
import { Transfers } from '#files';
import { BacklogRepository, Database } from '#persistence';
import { AgentCatalog, Delegator, Feed, Leases, Queues, TaskMemory } from '#runtime';
import { Metrics } from '#telemetry';

/** Reads the runtime's state at each scrape. */
@Injectable()
export class Gauges implements OnModuleInit {
  constructor(
    private readonly metrics: Metrics,
    private readonly catalog: AgentCatalog,
    private readonly leases: Leases,
    private readonly queues: Queues,
    private readonly delegator: Delegator,
    private readonly feed: Feed,
    private readonly taskMemory: TaskMemory,
    private readonly transfers: Transfers,
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly backlogs: BacklogRepository,
  ) {}

  onModuleInit(): void {
    const { metrics } = this;
    metrics.include(this.database.commits.metrics.registry);
    metrics.watchCapacity('memory_bytes', memoryBudgetOf(this.settings));
    metrics.watchCapacity('streams', this.feed.streams);
    metrics.watchCapacity('file_transfers', this.transfers.places);
    metrics.watchCapacity('reads', this.database.reads.share);
    metrics.onScrape(() => this.readProcess());
    metrics.onScrape(() => this.readDatabase());
    // Prometheus sees no increase in a series that begins above zero.
    for (const { name: agent, skills } of this.catalog.all) {
      metrics.takeovers.inc({ agent }, 0);
      metrics.setApart.inc({ agent }, 0);
      metrics.timerDelay.zero({ agent });
      for (const { id: skill } of skills) {
        metrics.blocked.inc({ agent, skill }, 0);
        for (const state of ['completed', 'failed']) metrics.tasks.inc({ agent, skill, state }, 0);
      }
    }
  }

  private readProcess(): void {
    const { running, unrunnable, openBreakers, connections } = this.metrics;
    for (const { name } of this.catalog.all) {
      running.set({ agent: name }, 0);
      unrunnable.set({ agent: name }, this.queues.of(name).unrunnable);
    }
    for (const { record } of this.leases.executions) running.inc({ agent: record.row.agent });
    this.metrics.awaitingMemory.set(this.taskMemory.awaitingMemory);
    openBreakers.set(this.delegator.openBreakers);
    for (const [state, count] of Object.entries(this.database.connections)) connections.set({ state }, count);
  }

  /** Until the database answers, it counts as down and its figures as unknown. */
  private async readDatabase(): Promise<void> {
    const { databaseUp, queued, queueWait, waiting, parked, failedUndos, webhookBacklog, undelivered } = this.metrics;
    databaseUp.set(0);
    for (const gauge of [queued, queueWait, waiting, parked, failedUndos, webhookBacklog, undelivered]) gauge.reset();
    for (const { agent, ...backlog } of await this.backlogs.of(this.catalog.names)) {
      queued.set({ agent }, backlog.queued);
      queueWait.set({ agent }, backlog.queueWaitSeconds);
      waiting.set({ agent }, backlog.waiting);
      parked.set({ agent }, backlog.parked);
      failedUndos.set({ agent }, backlog.failedUndos);
      webhookBacklog.set({ agent }, backlog.webhooks);
      undelivered.set({ agent }, backlog.undelivered);
    }
    databaseUp.set(1);
  }
}
