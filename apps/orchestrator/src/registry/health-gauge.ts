import { Injectable, type OnModuleInit } from '@nestjs/common';
import { RegistryRepository } from '#persistence';
import { Metrics } from '#telemetry';

/** Reports the health of the whole network's agents at each scrape. */
@Injectable()
export class HealthGauge implements OnModuleInit {
  constructor(
    private readonly metrics: Metrics,
    private readonly registry: RegistryRepository,
  ) {}

  onModuleInit(): void {
    const { instances } = this.metrics;
    this.metrics.onScrape(async () => {
      instances.reset();
      for (const { agent, up, down } of await this.registry.health()) {
        instances.set({ agent, state: 'up' }, up);
        instances.set({ agent, state: 'down' }, down);
      }
    });
  }
}
