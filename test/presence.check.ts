import { eventually, startNetwork, startTestPostgres } from 'rookery/testing';
import { describe, expect, it } from 'vitest';
import { Database, PresenceRepository } from '#persistence';
import neighbours from '../bench/sharing/neighbours-app.js';
import { spawnNeighbours, statesOf } from '../bench/sharing/replicas.js';

/** Runs a test on a network of its own, with one replica that has begun a task. */
const withReplica = (env, test) => async () => {
  const network = await startNetwork({ apps: [], env: { LOG_LEVEL: 'silent', ...env } });
  try {
    const replica = await spawnNeighbours(network);
    const first = async (sql) => (await network.database.query(sql))[0] ?? false;
    const send = (skill, ms, returnImmediately = true) =>
      network.send('neighbours', { ms }, { skill, url: replica.url, returnImmediately });
    await eventually(() => first('SELECT FROM rookery.presences'));
    await send('work', 600_000);
    await test({ network, replica, first, send });
  } finally {
    await network.close();
  }
};

/** Starts a second replica, and says whether it took the task over before the first's lease was up. */
async function isCutShort({ network, first }) {
  const { lease_until } = await first('SELECT lease_until FROM rookery.tasks');
  await network.addReplica(neighbours);
  const { resumed_at } = await eventually(() => first('SELECT resumed_at FROM rookery.tasks WHERE fence > 2'));
  return resumed_at < lease_until;
}

// The leases are long, so that on a busy machine the second replica still starts well within one.
describe.concurrent('a replica', () => {
  it(
    'that is killed loses its tasks before their leases expire, also to one that starts later',
    withReplica({ LEASE: '30s' }, async (context) => {
      await context.replica.stop('SIGKILL');
      expect(await isCutShort(context)).toBe(true);
    }),
  );

  it(
    'that is frozen keeps its whole lease',
    withReplica({ LEASE: '4s' }, async (context) => {
      context.replica.signal('SIGSTOP');
      expect(await isCutShort(context)).toBe(false);
    }),
  );

  it(
    'whose connections are cut while its event loop is blocked keeps its tasks, and takes its presence again',
    withReplica({ LEASE: '20s' }, async ({ network, replica, first, send }) => {
      const { taken_at } = await first('SELECT taken_at FROM rookery.presences');
      const blocked = send('block', 12_000, false);
      await eventually(() => first(`SELECT FROM rookery.tasks WHERE skill = 'block'`));
      await first(`SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database d ON d.oid = database
        WHERE locktype = 'advisory' AND datname = current_database()`);
      await network.addReplica(neighbours);

      expect((await blocked).data).toBe(replica.pid);
      expect(await statesOf(network)).toEqual({ 'block completed': 1, 'work working': 1 });
      expect(await first('SELECT FROM rookery.tasks WHERE fence > 1')).toBe(false);
      await eventually(async () => (await first('SELECT min(taken_at) FROM rookery.presences')).min > taken_at);
    }),
  );

  it('is not absent for having lost its session in a restart of the database', async () => {
    const postgres = await startTestPostgres();
    const open = () => Database.open({ DATABASE_URL: postgres.url, DATABASE_POOL_SIZE: 1, CONNECT_TIMEOUT: 5000 });
    const [holder, peer] = [await open(), await open()];
    const absent = () => new PresenceRepository(peer).findAbsent(['a']);
    try {
      await new Promise((taken) =>
        new PresenceRepository(holder).hold({ replica: 'one', agents: ['a'], leaseMs: 60_000 }, taken),
      );
      await peer.query(
        `INSERT INTO rookery.tasks (id, skill, worker, lease_until, state, agent, tenant, subject, context_id, trace_id,
           hidden, owner, issuer, actor, seq, size, fence, attempts, created_at, updated_at)
         VALUES (gen_random_uuid(), 's', 'one/1', now() + '1 hour', 'working', 'a', 't', 'u', 'c', 't',
           false, gen_random_uuid(), '', '', 1, 1, 1, 1, now(), now())`,
      );
      expect(await absent()).toEqual([]);
      await holder.close();
      await eventually(async () => expect(await absent()).toMatchObject([{ replica: 'one', now: expect.any(Date) }]));

      await postgres.stop('fast');
      await postgres.start();
      expect(await eventually(absent)).toEqual([]);
    } finally {
      await peer.close();
      await postgres.drop();
    }
  });
});
