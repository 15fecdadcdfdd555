import { setTimeout as sleep } from 'node:timers/promises';
import { type AppProcess, eventually } from 'rookery/testing';
import type { AppName, Cluster } from './cluster.js';
import type { Random } from './random.js';
import { VERSIONS } from './shop-app.js';

type Fault = (cluster: Cluster, replicas: AppProcess[], random: Random) => Promise<void>;

/** Each heals itself before it returns. */
const FAULTS = {
  async 'kill -9'(_, replicas, random) {
    const replica = random.pick(replicas);
    await replica.stop('SIGKILL');
    await replica.start();
  },

  async SIGSTOP({ leaseMs }, replicas, random) {
    const replica = random.pick(replicas);
    replica.signal('SIGSTOP');
    await sleep(random.between(leaseMs * 1.5, leaseMs * 2));
    replica.signal('SIGCONT');
  },

  /** The second cut meets the replica as it connects again. */
  async 'cut connections'(cluster, replicas, random) {
    const replica = random.pick(replicas);
    await cluster.cutConnections(replica);
    await sleep(random.between(0, 300));
    await cluster.cutConnections(replica);
  },

  async 'rolling restart'(_, replicas) {
    for (const replica of replicas) {
      await replica.stop('SIGTERM');
      await replica.start();
    }
  },

  async 'PostgreSQL restart'({ postgres, leaseMs }, _, random) {
    await postgres.primary.stop(random.pick(['fast', 'immediate'] as const));
    await sleep(random.between(0, leaseMs * 1.5));
    await postgres.primary.start();
  },

  async failover(cluster, _, random) {
    await cluster.postgres.addStandby();
    await cluster.serving();
    await sleep(random.between(1000, 2000));
    await cluster.postgres.failOver();
    const promotedAt = performance.now();
    await cluster.serving();
    cluster.failoverMs.push(Math.round(performance.now() - promotedAt));
  },

  async 'read-only database'(cluster, _, random) {
    const setReadOnly = async (value: 'on' | 'off'): Promise<void> => {
      // The pool may still hold connections that an earlier restart of PostgreSQL broke.
      await eventually(() =>
        cluster.network.database.query(`ALTER SYSTEM SET default_transaction_read_only = ${value}`),
      );
      await cluster.network.database.query('SELECT pg_reload_conf()');
    };
    await setReadOnly('on');
    await sleep(random.between(cluster.leaseMs * 1.5, cluster.leaseMs * 2.5));
    for (const [app, replicas] of Object.entries(cluster.replicas)) {
      for (const { url } of replicas) {
        const response = await fetch(`${url}/health/ready`);
        await response.body?.cancel();
        if (response.status !== 503) cluster.readyWhileReadOnly.push(app);
      }
    }
    await setReadOnly('off');
  },

  /** The release adds a skill and a step. */
  deploy: (cluster) => cluster.deploy(VERSIONS.extended),

  /** The release renames the step that pays. */
  async 'bad deploy and rollback'(cluster, _, random) {
    cluster.hasBadRelease = true;
    await cluster.deploy(VERSIONS.renamed);
    await sleep(random.between(2000, 4000));
    await cluster.deploy(VERSIONS.extended);
    cluster.hasBadRelease = false;
  },
} satisfies Record<string, Fault>;

type FaultName = keyof typeof FAULTS;

/** Even a short run meets every kind, and kills an orchestrator. */
const FIRST: [FaultName, AppName][] = [
  ['SIGSTOP', 'probe'],
  ['kill -9', 'orchestrator'],
  ['kill -9', 'ledger'],
  ['cut connections', 'ledger'],
  ['PostgreSQL restart', 'probe'],
  ['failover', 'probe'],
  ['deploy', 'shop'],
  ['read-only database', 'probe'],
  ['bad deploy and rollback', 'shop'],
  ['rolling restart', 'probe'],
];
const MIX: FaultName[] = [
  'kill -9',
  'kill -9',
  'SIGSTOP',
  'SIGSTOP',
  'cut connections',
  'cut connections',
  'rolling restart',
  'PostgreSQL restart',
  'failover',
  'read-only database',
  'bad deploy and rollback',
];
const OF_ONE_APP: FaultName[] = ['kill -9', 'SIGSTOP', 'cut connections', 'rolling restart'];

/** Causes `count` faults, one after another, and returns how many there were of each kind. */
export async function causeFaults(cluster: Cluster, count: number, random: Random): Promise<Record<string, number>> {
  const tally: Record<string, number> = {};
  for (let n = 0; n < count; n++) {
    await sleep(random.between(300, 1500));
    const [name, app] = FIRST[n] ?? [random.pick(MIX), random.pick(Object.keys(cluster.replicas) as AppName[])];
    console.log(`fault ${n + 1}: ${name}${OF_ONE_APP.includes(name) ? ` of ${app}` : ''}`);
    await FAULTS[name](cluster, cluster.replicas[app], random);
    tally[name] = (tally[name] ?? 0) + 1;
  }
  return tally;
}
