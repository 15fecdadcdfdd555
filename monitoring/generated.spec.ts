import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { alerts, forwarding, MONITORING } from './alerts.js';
import * as dashboards from './dashboards/index.js';

// `npm run dashboards` runs this file with `--update`, which writes what it compares.

it.each(Object.entries(dashboards))('the %s dashboard is current', async (name, builder) => {
  const dashboard = builder.build();
  const panels = dashboard.panels?.map((panel, index) => ({ ...panel, id: index + 1 }));
  const json = JSON.stringify({ ...dashboard, panels }, null, 2);
  await expect(`${json}\n`).toMatchFileSnapshot(`${MONITORING}/dashboards/${name}.json`);
});

it.each(alerts)('$alert has a runbook entry and a unit test', ({ alert, annotations }) => {
  expect(annotations.runbook).toBe(`docs/observability.md#${alert.toLowerCase()}`);
  expect(readFileSync('docs/observability.md', 'utf8')).toContain(`### ${alert}\n`);
  expect(readFileSync(`${MONITORING}/rules/alerts.test.yaml`, 'utf8')).toContain(`alertname: ${alert}\n`);
});

it('Grafana forwards every alert', async () => {
  const yaml = stringify(forwarding, { lineWidth: 0, aliasDuplicateObjects: false });
  const text = `# Generated from rules/alerts.yaml by \`npm run dashboards\`.\n${yaml}`;
  await expect(text).toMatchFileSnapshot(`${MONITORING}/provisioning/alerting/forwarding.yaml`);
});
