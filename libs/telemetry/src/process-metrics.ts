import { collectDefaultMetrics, Registry } from 'prom-client';

/** Gauges that are named like counters, which promtool refuses. Each is the sum of another metric. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);

let registry: Registry | undefined;

/** One set for the process, however many apps share it. Its event-loop timer starts with the first scrape. */
export function processMetrics(): Registry {
  if (!registry) {
    registry = new Registry();
    collectDefaultMetrics({ register: registry });
    for (const name of MISNAMED) registry.removeSingleMetric(name);
  }
  return registry;
}
