import { dashboard, graph, quantile, rate, table } from '../panels.js';

const ours = '{job="rookery"}';

const DATABASE = `
SELECT (SELECT sum(numbackends) FROM pg_stat_database) AS connections,
  current_setting('max_connections')::integer AS "connection limit",
  pg_size_pretty(pg_database_size(datid)) AS size,
  round(100.0 * blks_hit / nullif(blks_hit + blks_read, 0), 2) AS "cache hits, %",
  xact_commit AS commits, xact_rollback AS rollbacks, deadlocks
FROM pg_stat_database WHERE datname = current_database()`;

const TABLES = `
SELECT relname AS "table", pg_size_pretty(pg_total_relation_size(relid)) AS size,
  n_live_tup AS "rows", n_dead_tup AS "dead rows", last_autovacuum AS vacuumed
FROM pg_stat_user_tables WHERE schemaname = 'rookery' ORDER BY pg_total_relation_size(relid) DESC`;

export const runtime = dashboard('runtime', 'runtime and PostgreSQL', {
  Runtime: [
    graph('Takeovers', 'ops', { '{{agent}}': rate('rookery_takeovers_total', 'agent') }),
    graph('Suspects set apart', 'ops', { '{{agent}}': rate('rookery_tasks_set_apart_total', 'agent') }),
    graph('Event loop blocked', 'percentunit', { '{{skill}}': rate('rookery_blocked_seconds_total', 'skill') }),
    graph('Queued tasks', 'short', { '{{agent}}': 'max by (agent) (rookery_tasks_queued)' }),
    graph('Replicas', 'short', { '{{app}}': `sum by (app) (up${ours})` }),
    graph('Webhooks with events waiting', 'short', { '{{agent}}': 'max by (agent) (rookery_webhook_backlog)' }).span(
      12,
    ),
    graph('Webhook deliveries', 'ops', { '{{outcome}}': rate('rookery_webhook_deliveries_total', 'outcome') }).span(12),
  ],
  Processes: [
    graph('CPU', 'percentunit', { '{{app}} {{instance}}': rate(`process_cpu_seconds_total${ours}`, 'app, instance') }),
    graph('Memory', 'bytes', { '{{app}} {{instance}}': `process_resident_memory_bytes${ours}` }),
    graph('Event loop lag, 99th percentile', 's', {
      '{{app}} {{instance}}': `nodejs_eventloop_lag_p99_seconds${ours}`,
    }),
  ],
  PostgreSQL: [
    graph('Commit latency', 's', {
      median: quantile(0.5, 'rookery_commit_duration_seconds_bucket'),
      '99th': quantile(0.99, 'rookery_commit_duration_seconds_bucket'),
    }),
    graph('Writes per commit', 'short', {
      '{{app}}': `${rate('rookery_commit_batch_size_sum', 'app')} / ${rate('rookery_commit_batch_size_count', 'app')}`,
    }),
    graph('Connections', 'short', {
      '{{state}}': 'sum by (state) (rookery_database_connections)',
      'replicas cut off': 'sum(1 - rookery_database_up)',
    }),
    table('Database', DATABASE).height(4),
    table('Tables', TABLES),
  ],
});
