import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, defineApp, Skill } from 'rookery';
import { eventually, startNetwork, startTestPostgres } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import probe from '../apps/agents/probe/src/main.js';
import { gate } from './support/gate.js';
import { reaches } from './support/states.js';
import { chunksIn, script, times, upTo } from './support/streams.js';

const env = { LEASE: '1s', DRAIN_TIMEOUT: '50ms', LOG_LEVEL: 'silent' };

describe('a replica that stops while it runs 50 tasks', () => {
  let network;
  beforeAll(async () => (network = await startNetwork({ apps: [probe], env })));
  afterAll(() => network.close());

  it.each(['SIGKILL', 'SIGTERM', 'SIGSTOP'])(
    'by %s leaves all to finish elsewhere, each chunk once',
    async (signal) => {
      const replica = await network.spawnReplica(probe);
      const work = script({ chunks: 20, everyMs: 50 });
      const tasks = await times(50, () => network.send('probe', work, { url: replica.url, returnImmediately: true }));
      await eventually(async () => (await network.getTask('probe', tasks[0].taskId)).text !== '');
      replica.signal(signal);

      const finished = await Promise.all(tasks.map(({ taskId }) => reaches(network, 'probe', taskId, 'completed')));
      for (const task of finished) expect(chunksIn(task)).toEqual(upTo(20));

      replica.signal('SIGCONT');
      await replica.stop();
      expect(await Promise.all(tasks.map(({ taskId }) => network.getTask('probe', taskId)))).toEqual(finished);
    },
  );
});

describe('a task that is interrupted', () => {
  const done = [];
  const forever = gate().opened;
  let stalls = true;

  @Agent({ name: 'worker', description: 'Gets interrupted' })
  class Worker {
    @Skill({ id: 'keyed', description: 'Has steps', effects: 'keyed' })
    async keyed(task) {
      const first = await task.step('first', (key) => done.push(key) && key);
      await task.step('second', (key) => done.push(key) && stalls && forever);
      return first;
    }

    @Skill({ id: 'improvise', description: 'Never says the same thing twice', effects: 'none' })
    async *improvise() {
      const take = stalls ? 'old' : 'new';
      yield `${take} start, `;
      if (stalls) await forever;
      yield `${take} end`;
    }

    @Skill({ id: 'risky', description: 'Has unknown effects' })
    async risky() {
      if (stalls) await forever;
      return 'ran';
    }

    @Skill({ id: 'poison', description: 'Never gets through', effects: 'none' })
    poison() {
      return forever;
    }
  }
  const worker = defineApp({ agents: [Worker] });

  let network;
  beforeAll(async () => (network = await startNetwork({ apps: [worker], env })));
  afterAll(() => network.close());

  const start = async (skill) => (await network.send('worker', 'go', { skill, returnImmediately: true })).taskId;
  /** Leaves the row as a replica that died would: held by somebody else, and past its lease. */
  const crash = (taskId) =>
    network.database.query(
      `UPDATE rookery.tasks SET worker = 'dead', fence = fence + 1, lease_until = now() WHERE id = $1`,
      [taskId],
    );

  it('skips its recorded steps, and repeats the unfinished one with the same key', async () => {
    stalls = true;
    const taskId = await start('keyed');
    await eventually(() => done.length === 2);
    stalls = false;
    await crash(taskId);
    expect((await reaches(network, 'worker', taskId, 'completed')).text).toBe(done[0]);
    expect(done).toEqual([done[0], done[1], done[1]]);
  });

  it('replaces a half-streamed answer instead of splicing two', async () => {
    stalls = true;
    const taskId = await start('improvise');
    await eventually(async () => (await network.getTask('worker', taskId)).text === 'old start, ');
    stalls = false;
    await crash(taskId);
    expect((await reaches(network, 'worker', taskId, 'completed')).text).toBe('new start, new end');
  });

  it('fails, saying so, when its effects are unknown', async () => {
    stalls = true;
    const taskId = await start('risky');
    stalls = false;
    await crash(taskId);
    expect((await reaches(network, 'worker', taskId, 'failed')).statusText).toMatch(/interrupted/);
  });

  it('is given up after three attempts', async () => {
    const taskId = await start('poison');
    for (let attempt = 1; attempt <= 3; attempt++) {
      await eventually(async () => {
        const held = `SELECT FROM rookery.tasks WHERE id = $1 AND attempts = $2 AND worker <> 'dead'`;
        return (await network.database.query(held, [taskId, attempt])).length === 1;
      });
      await crash(taskId);
    }
    expect((await reaches(network, 'worker', taskId, 'failed')).statusText).toMatch(/interrupted 3 times/);
  });
});

describe('a database outage', () => {
  it('refuses sends promptly, and costs running tasks nothing', async () => {
    const postgres = await startTestPostgres();
    const network = await startNetwork({ apps: [probe], env, databaseUrl: postgres.url });
    try {
      await network.addReplica(probe);
      const tasks = await times(20, () =>
        network.send('probe', script({ chunks: 20, everyMs: 150 }), { returnImmediately: true }),
      );
      await postgres.stop('immediate');
      await expect(network.send('probe', 'anyone?')).rejects.toThrow(/answered 503/);
      expect((await network.fetch('/health/ready')).status).toBe(503);
      expect((await network.fetch('/health/live')).status).toBe(200);
      // The outage has to outlast the leases.
      await sleep(1200);
      await postgres.start();

      expect((await eventually(() => network.send('probe', 'back'))).text).toBe('back');
      for (const { taskId } of tasks)
        expect(chunksIn(await reaches(network, 'probe', taskId, 'completed'))).toEqual(upTo(20));
    } finally {
      await network.close();
      await postgres.drop();
    }
  });
});

describe('retention', () => {
  it('ends abandoned tasks with a reason and deletes finished ones, round after round', async () => {
    const retention = { RETAIN_WAITING: '200ms', RETAIN_FINISHED: '400ms', RATE_LIMIT_PER_SECOND: '100000' };
    const network = await startNetwork({ apps: [probe], env: retention });
    const count = async (from) =>
      (await network.database.query(`SELECT count(*)::integer FROM rookery.${from}`))[0].count;
    try {
      for (const round of [1, 2]) {
        await times(10, async () => {
          for (let n = 0; n < 30; n++) await network.send('probe', n % 3 ? 'hi' : script({ ask: 'There?' }));
        });
        await eventually(async () => (await count('tasks')) + (await count('task_log')) === 0);
        expect(await count(`audit_logs WHERE action = 'task.canceled' AND detail LIKE '%abandoned%'`)).toBe(
          100 * round,
        );
      }
    } finally {
      await network.close();
    }
  });
});
