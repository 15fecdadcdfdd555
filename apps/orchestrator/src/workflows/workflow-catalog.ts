import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Settings } from '#config';
import { WorkflowRepository } from '#persistence';
import { type SavedWorkflow, savedWorkflowOf } from './saved-workflow.js';
import { readShippedWorkflows } from './shipped.js';

/** The workflows that a tenant may run, by name. It is the same object until one of them changes. */
export type WorkflowSet = ReadonlyMap<string, SavedWorkflow>;

/** How long an edit on another replica can go unseen, if its hint is lost. */
const FRESH_MS = 5000;

/** This replica's copy of the current workflows, so that routing a request reads nothing. */
@Injectable()
export class WorkflowCatalog implements OnModuleInit, OnModuleDestroy {
  shipped: WorkflowSet = new Map();
  private readonly readings = new LRUCache<string, Promise<WorkflowSet>>({ max: 10_000, ttl: FRESH_MS });
  private readonly sets = new LRUCache<string, WorkflowSet>({ max: 1000 });
  private stopListening?: () => void;

  constructor(
    private readonly repository: WorkflowRepository,
    private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    const shipped = await readShippedWorkflows(this.settings.WORKFLOWS_DIR);
    this.shipped = new Map(shipped.map((saved) => [saved.name, saved]));
    this.stopListening = this.repository.onEdit((tenant) => this.readings.delete(tenant));
  }

  onModuleDestroy(): void {
    this.stopListening?.();
  }

  of(tenant: string): Promise<WorkflowSet> {
    return this.readings.get(tenant) ?? this.refresh(tenant);
  }

  /** Catches up with every edit that is committed by now. */
  refresh(tenant: string): Promise<WorkflowSet> {
    const reading = this.read(tenant);
    this.readings.set(tenant, reading);
    reading.catch(() => this.readings.delete(tenant));
    return reading;
  }

  private async read(tenant: string): Promise<WorkflowSet> {
    const heads = await this.repository.heads(tenant);
    if (heads.length === 0) return this.shipped;
    const known = this.sets.get(tenant) ?? this.shipped;
    const latest = new Map(this.shipped);
    const changed: string[] = [];
    for (const { name, version, savedBy } of heads) {
      const saved = known.get(name);
      // A version never changes, except that erasing its author takes their name off it.
      if (saved?.version === version && saved.savedBy === savedBy) latest.set(name, saved);
      else changed.push(name);
    }
    if (changed.length > 0) {
      for (const row of await this.repository.current(tenant, changed)) latest.set(row.name, savedWorkflowOf(row));
    }
    if (latest.size === known.size && [...latest].every(([name, saved]) => known.get(name) === saved)) return known;
    this.sets.set(tenant, latest);
    return latest;
  }
}
