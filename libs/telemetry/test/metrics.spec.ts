import { expect, it } from 'vitest';
import { Metrics } from '../src/metrics.js';

it('answers scrapes although one reader fails and another hangs, and does not pile up readings', async () => {
  const metrics = new Metrics();
  let readings = 0;
  metrics.onScrape(() => Promise.reject(new Error('No database')));
  metrics.onScrape(() => new Promise(() => readings++));
  metrics.onScrape(() => metrics.openBreakers.set(2));
  for (const text of await Promise.all([metrics.scrape(), metrics.scrape()])) {
    expect(text).toContain('rookery_breakers_open 2');
  }
  expect(readings).toBe(1);
});
