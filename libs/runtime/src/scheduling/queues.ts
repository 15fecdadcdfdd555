import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { Database } from '#persistence';
import { AgentCatalog } from '../agents/agent-catalog.js';
import { AgentQueue } from './agent-queue.js';

/** The queue of each agent that this app serves. */
@Injectable()
export class Queues {
  readonly agents: string[];
  readonly all: AgentQueue[];
  /** Called when there may be something to claim. */
  onClaimable = (): void => {};
  private readonly byAgent: Map<string, AgentQueue>;
  private readonly announcing = new Set<string>();

  constructor(
    private readonly database: Database,
    catalog: AgentCatalog,
    settings: Settings,
  ) {
    this.agents = catalog.names;
    this.all = catalog.all.map((agent) => new AgentQueue(agent, settings, () => this.onClaimable()));
    this.byAgent = new Map(this.all.map((queue) => [queue.agent.name, queue]));
  }

  of(agent: string): AgentQueue {
    return this.byAgent.get(agent)!;
  }

  /** Tells every replica of the agent that there is something to claim. */
  announce(agent: string): void {
    this.onClaimable();
    if (this.announcing.has(agent)) return;
    this.announcing.add(agent);
    void sleep(10).then(() => {
      this.announcing.delete(agent);
      return this.database.notify(`queue:${agent}`);
    });
  }
}
