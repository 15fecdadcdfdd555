import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import { LegendDisplayMode, VizLegendOptionsBuilder } from '@grafana/grafana-foundation-sdk/common';
import {
  DashboardBuilder,
  DashboardCursorSync,
  DashboardLinkBuilder,
  DashboardLinkType,
  FieldColorBuilder,
  FieldColorModeId,
  type Panel,
  RowBuilder,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import { PanelBuilder as GraphBuilder } from '@grafana/grafana-foundation-sdk/timeseries';

/** As `provisioning/datasources` declares them. */
export const PROMETHEUS = { type: 'prometheus', uid: 'rookery-metrics' };
const POSTGRES = { type: 'grafana-postgresql-datasource', uid: 'rookery-database' };
export const TRACES = { type: 'jaeger', uid: 'rookery-traces' };

type Unit = 'short' | 'ops' | 's' | 'bytes' | 'percentunit';

/** `rows` has each row's panels, by its title. */
export function dashboard(name: string, title: string, rows: Record<string, Builder<Panel>[]>): DashboardBuilder {
  const builder = new DashboardBuilder(`Rookery: ${title}`)
    .uid(`rookery-${name}`)
    .tags(['rookery'])
    .time({ from: 'now-1h', to: 'now' })
    .refresh('30s')
    .tooltip(DashboardCursorSync.Crosshair)
    .link(new DashboardLinkBuilder('Rookery').type(DashboardLinkType.Dashboards).tags(['rookery']).keepTime(true));
  for (const [row, panels] of Object.entries(rows)) {
    builder.withRow(new RowBuilder(row));
    for (const panel of panels) builder.withPanel(panel);
  }
  return builder;
}

export function stat(title: string, unit: Unit, query: string): StatBuilder {
  return new StatBuilder()
    .title(title)
    .unit(unit)
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.Fixed).fixedColor('text'))
    .datasource(PROMETHEUS)
    .withTarget(new DataqueryBuilder().refId('A').expr(query).instant())
    .span(4)
    .height(4);
}

/** `queries` are by their legends. */
export function graph(title: string, unit: Unit, queries: Record<string, string>): GraphBuilder {
  const targets = Object.entries(queries).map(([legend, query], index) =>
    new DataqueryBuilder().refId('ABCDEF'.charAt(index)).expr(query).legendFormat(legend).range(),
  );
  return new GraphBuilder()
    .title(title)
    .unit(unit)
    .min(0)
    .legend(new VizLegendOptionsBuilder().showLegend(true).displayMode(LegendDisplayMode.List))
    .datasource(PROMETHEUS)
    .targets(targets)
    .span(8)
    .height(8);
}

export function table(title: string, sql: string): TableBuilder {
  // The SDK has no builder for PostgreSQL's queries.
  const query = { refId: 'A', format: 'table', editorMode: 'code', rawQuery: true, rawSql: sql.trim() };
  return new TableBuilder()
    .title(title)
    .datasource(POSTGRES)
    .withTarget({ build: () => ({ ...query, _implementsDataqueryVariant() {} }) })
    .span(24)
    .height(10);
}

export function rate(counter: string, by?: string): string {
  return `sum${by ? ` by (${by}) ` : ''}(rate(${counter}[$__rate_interval]))`;
}

export function quantile(share: number, buckets: string, by?: string): string {
  return `histogram_quantile(${share}, ${rate(buckets, by ? `le, ${by}` : 'le')})`;
}
