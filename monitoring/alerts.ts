import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { PROMETHEUS } from './panels.js';

export interface Alert {
  alert: string;
  expr: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

export const MONITORING = `${import.meta.dirname}/../k8s/base/monitoring`;

const { groups } = parse(readFileSync(`${MONITORING}/rules/alerts.yaml`, 'utf8')) as { groups: { rules: Alert[] }[] };
export const alerts = groups.flatMap(({ rules }) => rules);

/** Prometheus decides what fires. A Grafana rule for each alert passes that on, so no Alertmanager is needed. */
export const forwarding = {
  apiVersion: 1,
  groups: [{ orgId: 1, name: 'Rookery', folder: 'Rookery', interval: '30s', rules: alerts.map(forward) }],
};

function forward({ alert, labels, annotations }: Alert) {
  const expr = `max without (alertname, alertstate) (ALERTS{alertname="${alert}", alertstate="firing"})`;
  const relativeTimeRange = { from: 60, to: 0 };
  return {
    uid: alert,
    title: alert,
    condition: 'A',
    data: [
      { refId: 'A', datasourceUid: PROMETHEUS.uid, relativeTimeRange, model: { refId: 'A', expr, instant: true } },
    ],
    for: '0s',
    noDataState: 'OK',
    execErrState: 'Error',
    labels,
    annotations,
    notification_settings: { receiver: 'rookery' },
  };
}
