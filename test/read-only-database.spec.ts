import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { Agent, defineApp, Skill } from 'rookery';
import { eventually, startNetwork } from 'rookery/testing';
import { expect, it, onTestFinished } from 'vitest';
import { gate } from './support/gate.js';
import { reaches } from './support/states.js';

const LEASE_MS = 1000;

it('runs every task once through a read-only spell longer than a lease, and is not ready meanwhile', async () => {
  const [runs, held] = [[], gate()];
  @Agent({ name: 'till', description: 'Pays' })
  class Till {
    @Skill({ id: 'unknown', description: 'Is not safe to repeat' })
    unknown(task) {
      return this.keyed(task);
    }

    @Skill({ id: 'keyed', description: 'Has a step', effects: 'keyed' })
    keyed(task) {
      return task.step('pay', () => (runs.push(task.id), held.opened));
    }
  }
  const app = defineApp({ agents: [Till] });
  const network = await startNetwork({ apps: [app], env: { LEASE: `${LEASE_MS}ms`, LOG_LEVEL: 'silent' } });
  const urls = [network.url, (await network.addReplica(app)).url];
  const admin = new pg.Client(network.databaseUrl);
  await admin.connect();
  onTestFinished(() => admin.end().then(() => network.close()));
  const readiness = async () => (await network.fetch('/health/ready')).status;
  const setReadOnly = (value) =>
    admin.query(`ALTER DATABASE ${admin.database} SET default_transaction_read_only = ${value}`);

  const sends = urls.flatMap((url) =>
    ['unknown', 'keyed'].map((skill) => network.send('till', 'go', { url, skill, returnImmediately: true })),
  );
  const ids = (await Promise.all(sends)).map(({ taskId }) => taskId);
  await eventually(() => runs.length === ids.length);
  await setReadOnly(true);
  await admin.query(
    'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()',
  );
  await sleep(1.5 * LEASE_MS);
  expect(await readiness()).toBe(503);

  await setReadOnly(false);
  await eventually(async () => (await readiness()) === 200);
  await eventually(
    async () => (await admin.query('SELECT FROM rookery.tasks WHERE lease_until > now()')).rowCount === ids.length,
  );
  held.open();
  for (const id of ids) await reaches(network, 'till', id, 'completed');
  expect([runs.length, new Set(runs)]).toEqual([ids.length, new Set(ids)]);
});
