import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork } from 'rookery/testing';
import { it } from 'vitest';
import expenses from '../src/main.js';

it.concurrent.for([
  { account: 'travel', state: 'completed', undo: null, last: 'after status completed' },
  { account: 'closed', state: 'failed', undo: 'done', last: 'after undo done' },
])(
  'a claim ends $state with kill -9 before and after each of its commits',
  { timeout: 300_000 },
  async ({ account, state, undo, last }, { expect, onTestFinished }) => {
    const KILLS = mkdtempSync(join(tmpdir(), 'rookery-kills-'));
    const network = await startNetwork({ apps: [orchestrator], env: { MAX_ATTEMPTS: '100' } });
    onTestFinished(() => network.close().finally(() => rmSync(KILLS, { recursive: true })));
    const NODE_OPTIONS = `--import=${new URL('kill-at-commits.js', import.meta.url).href}`;
    const app = await network.spawnReplica(expenses, { KILLS, NODE_OPTIONS, LOG_LEVEL: 'info' });
    const { database } = network;
    const ada = await network.token({ sub: 'ada', scope: 'a2a' });
    const grace = await network.token({ sub: 'grace', scope: 'expenses:approve' });

    // The first kill may come before the reply.
    await network
      .send('expenses', { amount: 40, purpose: 'a taxi', account }, { url: app.url, token: ada })
      .catch(() => {});
    let kills = 0;
    const advance = async () => {
      if (!(await fetch(`${app.url}/health/live`).catch(() => undefined))) {
        await app.stop('SIGKILL');
        kills++;
        // The dead process's lease is cut short.
        await database.query('UPDATE rookery.tasks SET worker = NULL, lease_until = now() WHERE worker IS NOT NULL');
        // It may be killed again before it is ready.
        await app.start().catch(() => {});
      }
      const [task] = await database.query('SELECT state, undo, wake_at FROM rookery.tasks');
      const { items } = await network.json('/api/v1/approvals', { token: grace });
      if (task.wake_at)
        for (const { id } of items)
          await network.json(`/api/v1/approvals/${id}`, { token: grace, body: { approve: true } });
      expect(readdirSync(KILLS)).toContain(last);
      expect(task).toMatchObject({ state, undo });
    };
    await eventually(advance, { timeoutMs: 280_000 });
    console.log(`${state} after ${kills} kills`);

    const keysOf = (pattern) => [...new Set([...app.output.matchAll(pattern)].map(([, key]) => key))];
    const paid = keysOf(/Paid 40 under ([\w-]+)/g);
    expect([paid.length, keysOf(/Reversed the payment under ([\w-]+)/g)]).toEqual([1, undo ? paid : []]);
    expect(readdirSync(KILLS)).toEqual(expect.arrayContaining(['before step pay', 'after step pay', 'after parked']));
    expect(
      await database.query(
        `SELECT action, subject FROM rookery.audit_logs WHERE action = 'task.accepted' OR action LIKE 'approval.%' ORDER BY id`,
      ),
    ).toEqual([
      { action: 'task.accepted', subject: 'ada' },
      { action: expect.any(String), subject: 'grace' },
    ]);
  },
);
