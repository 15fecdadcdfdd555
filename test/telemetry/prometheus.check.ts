import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import pg from 'pg';
import {
  eventually,
  type Run,
  type ScriptedModel,
  startNetwork,
  startScriptedModel,
  startTestPostgres,
  type TestNetwork,
  type TestPostgres,
} from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import echo from '../../apps/agents/echo/src/main.js';
import probe from '../../apps/agents/probe/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { alerts, MONITORING } from '../../monitoring/alerts.js';
import { listen } from '../support/listen.js';
import { messageOf, script, times } from '../support/streams.js';
import { consultant, desk } from './desk-app.js';
import { metricsHost, type Prometheus, startPrometheus } from './prometheus-server.js';

interface Panel {
  title: string;
  targets?: { expr?: string; rawSql?: string }[];
}

const queries = readdirSync(`${MONITORING}/dashboards`).flatMap((file) => {
  const { panels } = JSON.parse(readFileSync(`${MONITORING}/dashboards/${file}`, 'utf8')) as { panels: Panel[] };
  return panels.flatMap(({ title, targets = [] }) => targets.map((target) => ({ file, title, ...target })));
});

const downReceiver = createServer((_, response) => response.writeHead(503).end());
let postgres: TestPostgres;
let model: ScriptedModel;
let network: TestNetwork;
let prometheus: Prometheus;
let monitor: pg.Client;
let failedRun: Run;

/** Whether the query has been above zero at any time. */
async function hasSeen(query: string): Promise<boolean> {
  return (await prometheus.query(query)).some(({ values }) => values.some(([, value]) => Number(value) > 0));
}

/** Some of everything: success, retry and fallback, a question, rejection, refusal, a model and a failing webhook. */
async function load(webhook: string): Promise<void> {
  const configuration = { taskPushNotificationConfig: { url: webhook } };
  await Promise.all([
    times(10, () => network.ask('echo hello')),
    network.ask('zzz qqq'),
    network.send('desk', script({ fail: 'No luck' }), { skill: 'insist' }),
    network.send('desk', 'What is so?', { skill: 'consult' }),
    network
      .token({ sub: 'capped', scope: 'a2a' })
      .then((token) => network.send('desk', 'What is so?', { skill: 'consult', token })),
    network.send('probe', script({ ask: 'Which?' })),
    network.call('echo', 'SendMessage', { message: messageOf({}), configuration }),
    network.fetch('/api/v1/agents', { token: 'expired' }),
  ]);
}

beforeAll(async () => {
  [postgres, model] = await Promise.all([startTestPostgres(), startScriptedModel({ chat: consultant })]);
  const receiver = (await listen(downReceiver)).host;
  const admin = new pg.Client(postgres.url);
  await admin.connect();
  await admin.query("CREATE ROLE rookery_monitor LOGIN PASSWORD 'for-this-check'");
  await admin.end();

  const env = { LEASE: '2s', HEALTH_CHECK_INTERVAL: '1s', PUSH_ALLOW_HOSTS: receiver, LOG_LEVEL: 'silent' };
  const apps = [orchestrator, desk, probe, echo];
  network = await startNetwork({
    apps,
    env,
    appEnv: { desk: { ...model.env, MODEL_PRICES: '{"scripted":{"input":1,"output":2}}' } },
    databaseUrl: postgres.url,
  });
  await network.json('/api/v1/budgets/none', { method: 'PUT', body: { tokens: 0, per: 'day', subject: 'capped' } });
  const doomed = await network.spawnReplica(probe, { MAX_CONCURRENT_RUNS: '5' });
  const replicas = apps.map(({ name }) => ({ app: name, url: network.app(name).url }));
  prometheus = await startPrometheus([...replicas, { app: 'probe', url: doomed.url }]);
  const loadUntil = (query: string) =>
    eventually(() => load(`http://${receiver}`).then(() => hasSeen(query)), { everyMs: 200, timeoutMs: 60_000 });

  await loadUntil('min(count_over_time(rookery_tasks_running[1m])) > 3');
  await times(5, () => network.send('probe', script({ sleepMs: 3000 }), { url: doomed.url, returnImmediately: true }));
  await doomed.stop('SIGKILL');
  const body = { skill: 'desk/forward', data: script({ fail: 'No luck' }) };
  failedRun = await network.json<Run>('/api/v1/ask', { body });
  await loadUntil('rate(rookery_takeovers_total[1m])');

  await postgres.stop('fast');
  await eventually(() => hasSeen('ALERTS{alertname="RookeryDatabaseUnreachable"}'), { everyMs: 200 });
  await postgres.start();
  await loadUntil('min(rookery_database_up) and min(min_over_time(rookery_database_up[1m])) == 0');

  const url = Object.assign(new URL(postgres.url), { username: 'rookery_monitor', password: 'for-this-check' });
  monitor = new pg.Client(url.href);
  await monitor.connect();
});

afterAll(async () => {
  await Promise.all([monitor?.end(), prometheus?.close(), network?.close(), model?.close()]);
  await postgres?.drop();
  downReceiver.close().closeAllConnections();
});

/** What Grafana does to a query before it sends it. */
function interpolate(query: string, variables: Record<string, string>): string {
  return query
    .replaceAll('$__rate_interval', '1m')
    .replaceAll(/\$__timeFilter\((\w+)\)/g, "$1 BETWEEN now() - interval '1 hour' AND now()")
    .replaceAll(/\$\{(\w+):sqlstring\}/g, (_, name: string) => `'${variables[name]!.replaceAll("'", "''")}'`)
    .replaceAll('$agent', variables.agent ?? '');
}

it.each(queries)('$file: $title has data', async ({ expr, rawSql }) => {
  // One agent makes calls and the other takes them, so each has panels that are rightly empty.
  const results = ['desk', 'probe'].map(async (agent) => {
    const query = interpolate(expr ?? rawSql!, { agent, search: failedRun.taskId });
    if (rawSql) return (await monitor.query(query)).rows.length > 0;
    const series = await prometheus.query(query);
    return series.some(({ values }) => values.some(([, value]) => Number.isFinite(Number(value))));
  });
  expect(await Promise.all(results)).toContain(true);
});

it.each([
  'rookery_tasks_waiting',
  'rookery_webhook_backlog',
  'rookery_agent_instances{state="down"}',
  'rookery_call_attempts_total{kind="retry"}',
  'rookery_call_attempts_total{kind="fallback"}',
  'rookery_routing_rejections_total{reason="no_suitable_agent"}',
  'rookery_model_tokens_total{type="output"}',
  'ALERTS{alertname="RookeryTasksFailing", agent="probe"}',
])('the faults show in %s', async (query) => {
  expect(await hasSeen(query)).toBe(true);
});

it.each(alerts)('$alert reads only metrics that exist', async ({ expr }) => {
  for (const name of expr.match(/rookery_\w+|up\{job.*?\}/g)!) expect(await hasSeen(`count(${name})`)).toBe(true);
});

it('leads from a pasted task or trace id to the failing step and its error, with tracing off', async () => {
  const { rawSql } = queries.find((query) => query.rawSql?.includes('${search'))!;
  const search = async (text: string) => (await monitor.query(interpolate(rawSql!, { search: text }))).rows;
  const found = await search(` ${failedRun.taskId.toUpperCase()}\n`);
  expect(found[0]).toMatchObject({ task: failedRun.taskId, step: 'step1', trace: failedRun.traceId });
  expect(JSON.stringify(found), 'the monitor sees all tenants, so it gets none of their text').not.toContain('No luck');
  expect(found.map(({ agent }) => agent)).toEqual(['orchestrator', 'desk', 'probe']);
  expect(await search(failedRun.traceId)).toEqual(found);
  for (const text of ['', "it's not an id"]) expect(await search(text)).toEqual([]);
});

it('lets the read-only role read one view, and write nothing', async () => {
  const { rows } = await monitor.query(`
    SELECT relname, privilege FROM pg_class, unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE}'::text[]) privilege
    WHERE relnamespace = 'rookery'::regnamespace AND relkind IN ('r', 'v') AND has_table_privilege(oid, privilege)`);
  expect(rows).toEqual([{ relname: 'task_overview', privilege: 'SELECT' }]);
});

it.each(['orchestrator', 'desk', 'probe', 'echo'])('promtool passes the metrics of %s', async (app) => {
  const input = await (await fetch(`http://${metricsHost(network.app(app).url)}/metrics`)).text();
  expect(input).toContain('rookery_tasks_total{');
  expect(() => execFileSync('promtool', ['check', 'metrics'], { input })).not.toThrow();
});
