import { randomUUID } from 'node:crypto';
import { Command } from 'commander';
import { check, keptPastRetention } from './checker.js';
import { SCHEDULE } from './claims-jobs.js';
import { Client } from './client.js';
import { Cluster } from './cluster.js';
import { causeFaults } from './faults.js';
import { checkFeatures } from './feature-checks.js';
import { BUDGET } from './feature-jobs.js';
import { type Job, JOBS, QUICK_JOBS, type Sighting, WORKFLOW } from './jobs.js';
import { Random } from './random.js';
import { ORDER_WORKFLOW } from './shop-jobs.js';
import { checkWaits, countWaits } from './wait-checks.js';

const options = new Command('npm run chaos --')
  .description('Puts real processes under load, breaks them, and checks what their clients saw.')
  .option('--seed <seed>', 'decides the faults and the jobs', '1')
  .option('--tasks <count>', 'the least number of tasks that clients send', Number, 10_000)
  .option('--faults <count>', 'the number of faults', Number, 50)
  .option('--clients <count>', 'the number of clients', Number, 48)
  .option('--quick-clients <count>', 'further clients, whose echoes and steps wait for nothing', Number, 0)
  .option('--default-settings', 'leave LEASE, MAX_ATTEMPTS, DRAIN_TIMEOUT and the rate limit as they are')
  .option('--without-fencing', 'take the fence out of the database, and succeed only if the checker notices')
  .option('--without-retry-keys', 'have retries start afresh, and succeed only if the checker sees an effect repeated')
  .parse()
  .opts<{
    seed: string;
    tasks: number;
    faults: number;
    clients: number;
    quickClients: number;
    defaultSettings?: true;
    withoutFencing?: true;
    withoutRetryKeys?: true;
  }>();

// Left to its default, a signal would skip the exit handlers that end the servers.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

// Each of the cluster's processes has an exit handler.
process.setMaxListeners(20);

const cluster = await Cluster.start(options);
try {
  if (options.withoutFencing) await cluster.removeFencing();
  const token = await cluster.network.token({ ttl: '1d' });
  // Without the fence some tasks never end, and their clients need not wait long to see it.
  const patienceMs = options.withoutFencing ? 30_000 : undefined;
  const clientNamed = (name: string): Client =>
    new Client(cluster, token, new Random(`${options.seed} ${name}`), patienceMs);
  const operator = clientNamed('operator');
  await operator.rest('/workflows/diamond', WORKFLOW, { method: 'PUT' });
  await operator.rest('/workflows/order', ORDER_WORKFLOW, { method: 'PUT' });
  await operator.rest('/schedules/tick', SCHEDULE, { method: 'PUT' });
  await operator.rest('/budgets/monthly', BUDGET, { method: 'PUT' });

  const sightings: Sighting[] = [];
  const startedAt = performance.now();
  let breaking = true;
  const work = async (client: Client, jobs: Job[]): Promise<void> => {
    while (breaking || sightings.length < options.tasks) {
      const sighting: Sighting = { agent: 'probe', contextId: randomUUID(), expected: {} };
      sightings.push(sighting);
      await client.random
        .pick(jobs)(client, sighting)
        .catch((error: Error) => (sighting.problem = error.message));
    }
  };
  const [faults] = await Promise.all([
    causeFaults(cluster, options.faults, new Random(`${options.seed} faults`)).finally(() => (breaking = false)),
    ...Array.from({ length: options.clients }, (_, n) => work(clientNamed(`client ${n}`), JOBS)),
    ...Array.from({ length: options.quickClients }, (_, n) => work(clientNamed(`quick client ${n}`), QUICK_JOBS)),
  ]);

  const loadMs = performance.now() - startedAt;
  console.log(`Checking ${sightings.length} tasks`);
  await operator.rest('/schedules/tick', { paused: true }, { method: 'PATCH' });
  const found = {
    ...(await check(cluster, operator, sightings)),
    ...(await checkWaits(cluster, sightings)),
    ...(await checkFeatures(cluster, operator, sightings)),
    'failovers that took over 10 s': cluster.failoverMs.filter((ms) => ms > 10_000).map((ms) => `${ms} ms`),
  };
  const waits = await countWaits(cluster);
  const [totals] = await cluster.network.database.query<object>(`
    SELECT (SELECT count(*)::integer FROM rookery.audit_logs WHERE action = 'task.accepted') AS "tasks, children included",
      (SELECT count(*)::integer FROM rookery.tasks WHERE agent = 'orchestrator') AS "workflow runs",
      (SELECT count(*)::integer FROM rookery.task_events e JOIN rookery.tasks t ON t.id = e.task_id
        WHERE t.agent = 'orchestrator' AND e.seq = 1 AND e.body LIKE '%"retryOf"%') AS "retries of runs",
      (SELECT count(*)::integer FROM rookery.task_events e JOIN rookery.tasks t ON t.id = e.task_id
        WHERE t.agent = 'orchestrator' AND e.type = 'status' AND e.body LIKE '%code_changed%') AS "runs stopped by changed code",
      (SELECT count(*)::integer FROM rookery.task_events e JOIN rookery.tasks t ON t.id = e.task_id
        WHERE t.skill = 'take_turn' AND e.type = 'parked') AS "tasks held back by a key",
      (SELECT count(*)::integer FROM rookery.files WHERE state = 'stored') AS "stored files",
      (SELECT count(*)::integer FROM rookery.model_usage) AS "model calls",
      (SELECT count(*)::integer FROM rookery.push_configs) AS webhooks,
      (SELECT count(*)::integer FROM rookery.tasks WHERE skill = 'close_books') AS "requests for consent",
      (SELECT count(*)::integer FROM rookery.audit_logs WHERE action = 'task.resumed') AS takeovers`);
  found['tasks kept past retention'] = await keptPastRetention(cluster);
  const violations = Object.entries(found);
  console.table({
    'seconds under load': Math.round(loadMs / 1000),
    'tasks sent': sightings.length,
    ...totals,
    ...waits,
    'effects, by business key': cluster.effects().size,
    ...faults,
    'longest from a promotion to service, in ms': Math.max(0, ...cluster.failoverMs),
    ...Object.fromEntries(violations.map(([rule, cases]) => [rule, cases.length])),
  });
  for (const [rule, cases] of violations) for (const example of cases.slice(0, 3)) console.log(`${rule}: ${example}`);

  const isClean = violations.every(([, cases]) => cases.length === 0);
  console.log(isClean ? 'No rule was broken.' : 'Rules were broken.');
  const passes = options.withoutRetryKeys
    ? found['effects under two keys'].length > 0
    : isClean === !options.withoutFencing;
  process.exitCode = passes ? 0 : 1;
} finally {
  await cluster.close();
}
