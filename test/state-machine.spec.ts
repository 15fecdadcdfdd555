import fc from 'fast-check';
import { isTerminal, stateOf } from 'rookery';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import probe from '../apps/agents/probe/src/main.js';
import { chunksIn, collect, openStream, script } from './support/streams.js';

const TRANSITIONS = {
  submitted: ['working', 'failed', 'canceled'],
  working: ['working', 'input-required', 'auth-required', 'completed', 'failed', 'canceled', 'rejected'],
  'input-required': ['submitted', 'working', 'canceled'],
  'auth-required': ['submitted', 'working', 'canceled'],
  completed: [],
  failed: [],
  canceled: [],
  rejected: [],
};

let network, urls;
beforeAll(async () => {
  network = await startNetwork({
    apps: [probe],
    env: { LEASE: '200ms', MAX_ATTEMPTS: '10', RATE_LIMIT_PER_SECOND: '100000', LOG_LEVEL: 'silent' },
  });
  urls = [network.url, (await network.addReplica(probe)).url];
});
afterAll(() => network.close());

const scripts = fc.record(
  { sleepMs: fc.nat(10), chunks: fc.nat(5), everyMs: fc.nat(4), ask: fc.constant('Which?'), fail: fc.constant('No') },
  { requiredKeys: [] },
);
const action = fc.record({
  kind: fc.constantFrom('answer', 'answer', 'cancel', 'crash', 'get', 'get'),
  replica: fc.nat(1),
});
/** The actions of one round are sent at once. */
const rounds = fc.array(fc.array(action, { minLength: 1, maxLength: 3 }), { maxLength: 4 });

function perform(taskId, { kind, replica }) {
  const options = { url: urls[replica] };
  if (kind === 'answer')
    return network.send('probe', 'this', { taskId, returnImmediately: true, ...options }).then(({ task }) => task);
  if (kind !== 'crash')
    return network.call('probe', kind === 'get' ? 'GetTask' : 'CancelTask', { id: taskId }, options);
  const steal = `UPDATE rookery.tasks SET worker = 'dead', fence = fence + 1, lease_until = now() WHERE id = $1 AND worker IS NOT NULL`;
  return network.database.query(steal, [taskId]).then(() => undefined);
}

it('moves only as the table allows, ends once, and streams exactly what it stores, whatever callers do', async () => {
  await fc.assert(
    fc.asyncProperty(scripts, rounds, async (steps, actions) => {
      const { taskId } = await network.send('probe', script(steps), { returnImmediately: true });
      const stream = await openStream(
        network,
        'probe',
        'SubscribeToTask',
        { id: taskId },
        { url: urls[1], headers: { 'last-event-id': '1' } },
      );
      const outcomes = [];
      for (const round of actions)
        outcomes.push(...(await Promise.allSettled(round.map((next) => perform(taskId, next)))));
      const { task, state } = await eventually(async () => {
        const now = await network.getTask('probe', taskId);
        if (now.state === 'input-required') await network.send('probe', 'this', { taskId });
        return isTerminal(now.state) && now;
      });

      const events = await collect(stream);
      const states = events
        .flatMap(({ task: snapshot, statusUpdate }) => (snapshot ?? statusUpdate)?.status.state ?? [])
        .map(stateOf);
      expect(states.filter((to, index) => index > 0 && !TRANSITIONS[states[index - 1]].includes(to))).toEqual([]);
      expect(states.at(-1)).toBe(state);
      expect(events.flatMap(chunksIn)).toEqual(chunksIn({ task }));
      expect(task.history.filter(({ role }) => role === 'ROLE_USER').length).toBeLessThanOrEqual(steps.ask ? 2 : 1);

      const shown = outcomes.flatMap(({ value }) => (value ? stateOf(value.status.state) : []));
      expect(shown.filter((seen) => isTerminal(seen) && seen !== state)).toEqual([]);
      // UnsupportedOperation and TaskNotCancelable are the only refusals.
      expect(outcomes.filter(({ reason }) => reason && ![-32004, -32002].includes(reason.code))).toEqual([]);
    }),
    { seed: 20_270_102, numRuns: 40 },
  );
});
