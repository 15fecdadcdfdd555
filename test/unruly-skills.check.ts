import { eventually, startNetwork } from 'rookery/testing';
import { describe, expect, it } from 'vitest';
import { spawnNeighbours, statesOf, supervise } from '../bench/sharing/replicas.js';
import { times } from './support/streams.js';

/** Runs a test on a network of its own, with one replica. */
const withReplica = (env, test) => async () => {
  const network = await startNetwork({ apps: [], env: { LEASE: '1s', LOG_LEVEL: 'warn', ...env } });
  try {
    const replica = await spawnNeighbours(network);
    const send = (skill, input, options) =>
      network.send('neighbours', input, { skill, url: replica.url, returnImmediately: true, ...options });
    await test({ network, replica, send });
  } finally {
    await network.close();
  }
};
const WAIT = { returnImmediately: false };

describe.concurrent('a task', () => {
  it(
    'that throws in a timer fails at once, and its process lives on',
    withReplica({}, async ({ network, replica, send }) => {
      await times(5, () => send('work_once', { ms: 600_000 }));
      expect((await send('poison', { how: 'throw', ms: 1 }, WAIT)).state).toBe('failed');
      expect((await send('work', { ms: 0 }, WAIT)).state).toBe('completed');
      expect(await statesOf(network)).toEqual({ 'poison failed': 1, 'work completed': 1, 'work_once working': 5 });
      expect(replica.output).toContain('Thrown in a timer');
    }),
  );

  it(
    'that ends its process runs out of attempts alone',
    { timeout: 120_000 },
    withReplica({ MAX_ATTEMPTS: '1' }, async ({ network, replica, send }) => {
      const supervisor = supervise([replica]);
      await times(8, () => send('work', { ms: 1500 }));
      await send('poison', { how: 'exit', ms: 100 });
      const expected = { 'poison failed': 1, 'work completed': 8 };
      await eventually(async () => expect(await statesOf(network)).toEqual(expected), { timeoutMs: 100_000 }).finally(
        () => supervisor.stop(),
      );
    }),
  );

  it(
    'that blocks the event loop for three leases costs no task its lease, and is named',
    withReplica({ LEASE: '2s' }, async ({ network, replica, send }) => {
      // The watchdog starts with the first task, and on a busy machine that can take as long as this short lease.
      await send('work', { ms: 0 }, WAIT);
      await spawnNeighbours(network);
      await send('work_once', { ms: 6500 });
      expect((await send('block', { ms: 6000 }, WAIT)).data).toBe(replica.pid);
      await eventually(async () =>
        expect(await statesOf(network)).toEqual({
          'block completed': 1,
          'work completed': 1,
          'work_once completed': 1,
        }),
      );
      expect(await network.database.query('SELECT FROM rookery.tasks WHERE fence > 1')).toEqual([]);
      await eventually(() => expect(replica.output).toMatch(/event loop was blocked.*"block"|"block".*was blocked/s));
    }),
  );

  it(
    'that blocks it past MAX_BLOCKED loses its replica the leases',
    withReplica({ MAX_BLOCKED: '1s' }, async ({ network, send }) => {
      await send('work', { ms: 600_000 });
      send('block', { ms: 600_000 }).catch(() => {});
      const expired = 'SELECT FROM rookery.tasks WHERE lease_until < now()';
      await eventually(async () => expect(await network.database.query(expired)).toHaveLength(2));
    }),
  );
});
