import { Injectable } from '@nestjs/common';
import { RegistryRepository } from '#persistence';
import { Metrics } from '#telemetry';

/** Reports the health of the whole network's agents at each scrape. */
@Injectable()
export class HealthGauge {
  constructor(metrics: Metrics, registry: RegistryRepository) {
    const { instances } = metrics;
    metrics.onScrape(async () => {
      instances.reset();
      for (const { agent, up, down } of await registry.health()) {
        instances.set({ agent, state: 'up' }, up);
        instances.set({ agent, state: 'down' }, down);
      }
    });
  }
}
