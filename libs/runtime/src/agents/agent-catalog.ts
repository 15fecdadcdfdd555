import { Injectable, type Type } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { AgentMetadata, declarationOf } from '#agent';
import { HostedAgent } from './hosted-agent.js';
import { SkillMatcher } from './skill-matcher.js';

/** Every `@Agent` provider of the application, in whichever module. */
@Injectable()
export class AgentCatalog {
  readonly all: HostedAgent[];
  readonly names: string[];
  private readonly byName = new Map<string, HostedAgent>();

  constructor(discovery: DiscoveryService, matcher: SkillMatcher) {
    for (const provider of discovery.getProviders({ metadataKey: AgentMetadata.KEY })) {
      const agent = new HostedAgent(declarationOf(provider.metatype as Type), () => provider.instance, matcher);
      if (this.byName.has(agent.name)) throw new Error(`Two agents are named "${agent.name}"`);
      this.byName.set(agent.name, agent);
    }
    this.all = [...this.byName.values()];
    this.names = [...this.byName.keys()];
  }

  find(name: string): HostedAgent | undefined {
    return this.byName.get(name);
  }
}
