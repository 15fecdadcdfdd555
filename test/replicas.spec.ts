import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { Agent, defineApp, Skill } from 'rookery';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import probe from '../apps/agents/probe/src/main.js';
import { gate } from './support/gate.js';
import { chunksIn, collect, messageOf, openStream, script, times, upTo } from './support/streams.js';

const runs = [];
const aborted = new Set();
let held = gate();

@Agent({ name: 'clerk', description: 'Takes notes' })
class Clerk {
  @Skill({ id: 'note', description: 'Counts its runs' })
  note(task) {
    runs.push(task.id);
    return task.text;
  }

  @Skill({ id: 'interview', description: 'Asks twice', effects: 'keyed' })
  async interview(task) {
    await task.emit('opening', { name: 'opening' });
    await task.progress('asking');
    for (const name of ['first', 'second']) {
      const answer = await task.ask(`The ${name}?`);
      await task.step(name, () => void runs.push(`${task.id} ${name} ${answer.text}`));
      await task.emit(answer, { name });
    }
  }

  @Skill({ id: 'hold', description: 'Works until it is stopped' })
  async hold(task) {
    runs.push(task.id);
    await new Promise((resolve) => task.signal.addEventListener('abort', resolve));
    aborted.add(task.id);
  }

  @Skill({ id: 'silent', description: 'Says nothing for three leases' })
  async silent(task) {
    runs.push(task.id);
    await sleep(3000);
    return 'done';
  }
}

@Agent({ name: 'narrow', description: 'Does one thing at a time', concurrency: 1 })
class Narrow {
  @Skill({ id: 'work', description: 'Waits at the gate' })
  async work(task) {
    runs.push(task.id);
    await held.opened;
    return 'done';
  }
}

const office = defineApp({ agents: [Clerk, Narrow] });
const runsOf = (taskId) => runs.filter((run) => run.startsWith(taskId));

describe('two replicas on one database', () => {
  let network, clerk2, probe2;

  beforeAll(async () => {
    network = await startNetwork({ apps: [office, probe], env: { LEASE: '1s', MAX_QUEUED_TASKS: '3' } });
    clerk2 = { url: (await network.addReplica(office)).url };
    probe2 = { url: (await network.addReplica(probe)).url };
  });
  afterAll(() => network.close());

  it('tells other replicas of the outcome of a blocking send that took a while', async () => {
    const listener = new pg.Client(network.databaseUrl);
    onTestFinished(() => listener.end());
    const hints = [];
    await listener.on('notification', ({ payload }) => hints.push(payload)).connect();
    await listener.query('LISTEN "tasks:probe"');
    const { taskId } = await network.send('probe', script({ chunks: 2, everyMs: 300 }));
    await eventually(() => expect(hints.join(' ').split(taskId).length).toBeGreaterThan(2));
  });

  it('runs one messageId once, refuses it with other text, and keeps users apart', async () => {
    const messageId = 'the-same';
    const replies = await times(10, (n) =>
      network.send('clerk', 'hi', { messageId, skill: 'note', ...(n % 2 ? clerk2 : {}) }),
    );
    expect(new Set(replies.map(({ taskId, state, text }) => `${taskId} ${state} ${text}`)).size).toBe(1);
    expect(replies[0].state).toBe('completed');
    expect(runsOf(replies[0].taskId)).toHaveLength(1);

    await expect(network.send('clerk', 'other', { messageId, skill: 'note' })).rejects.toThrow(/messageId/);
    const theirs = await network.send('clerk', 'hi', {
      messageId,
      skill: 'note',
      token: await network.token({ sub: 'u2' }),
    });
    expect(theirs.taskId).not.toBe(replies[0].taskId);
  });

  it('keeps every message and artifact, once and in order, when turns alternate between replicas', async () => {
    const { taskId } = await network.send('clerk', 'start', { skill: 'interview' });
    const second = await network.send('clerk', 'one', { taskId, messageId: 'answer', ...clerk2 });
    expect(second.statusText).toBe('The second?');
    expect((await network.send('clerk', 'one', { taskId, messageId: 'answer' })).statusText).toBe('The second?');
    const { task, state } = await network.send('clerk', 'two', { taskId });

    expect(state).toBe('completed');
    expect(task.history.map(({ parts }) => parts[0].text)).toEqual([
      'start',
      'asking',
      'The first?',
      'one',
      'The second?',
      'two',
    ]);
    expect(chunksIn({ task })).toEqual(['opening', 'one', 'two']);
    expect(runsOf(taskId)).toEqual([`${taskId} first one`, `${taskId} second two`]);
  });

  it('takes exactly one of two answers that arrive together', async () => {
    await times(10, async () => {
      const { taskId } = await network.send('probe', script({ ask: 'Which?' }));
      const outcomes = await Promise.allSettled([
        network.send('probe', 'a', { taskId }),
        network.send('probe', 'b', { taskId, ...probe2 }),
      ]);
      expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
      const winner = outcomes[0].status === 'fulfilled' ? 'a' : 'b';
      expect((await network.getTask('probe', taskId)).text).toBe(winner);
    });
  });

  it('gives a subscriber on the other replica all 110 events', async () => {
    const seen = await times(10, async () => {
      const { taskId } = await network.send('probe', script({ chunks: 10, everyMs: 20 }), { returnImmediately: true });
      const events = await openStream(
        network,
        'probe',
        'SubscribeToTask',
        { id: taskId },
        { ...probe2, headers: { 'last-event-id': '1' } },
      );
      return (await collect(events)).slice(1);
    });
    expect(seen.flat()).toHaveLength(110);
    for (const events of seen) expect(events.flatMap(chunksIn)).toEqual(upTo(10));
  });

  it('has no gap and no repeat when a stream is dropped and taken up elsewhere', async () => {
    const message = messageOf(script({ chunks: 20, everyMs: 20, ask: 'Done?' }));
    let last;
    for await (last of await openStream(network, 'probe', 'SendStreamingMessage', { message }))
      if (chunksIn(last)[0] === '5,') break;
    const id = last.artifactUpdate.taskId;

    const snapshots = [];
    for (const headers of [{}, { 'last-event-id': last.id }]) {
      const chunks = [];
      for await (const event of await openStream(network, 'probe', 'SubscribeToTask', { id }, { ...probe2, headers })) {
        if (event.task) snapshots.push(chunksIn(event));
        if (chunks.push(...chunksIn(event)) >= 20) break;
      }
      expect(chunks).toEqual(upTo(20));
    }
    expect(snapshots[1]).toEqual(upTo(5));
  });

  it('completes a task whose client hung up after the first event', async () => {
    const events = await openStream(network, 'probe', 'SendStreamingMessage', {
      message: messageOf(script({ chunks: 3, everyMs: 30 })),
    });
    const { task } = (await events.next()).value;
    await events.return();
    await eventually(async () =>
      expect(await network.getTask('probe', task.id)).toMatchObject({ state: 'completed', text: '1,2,3,' }),
    );
  });

  it('stops 20 of 20 runs that are canceled on the other replica', async () => {
    const tasks = await times(20, () => network.send('clerk', 'go', { skill: 'hold', returnImmediately: true }));
    for (const { taskId } of tasks) {
      expect((await network.call('clerk', 'CancelTask', { id: taskId }, clerk2)).status.state).toBe(
        'TASK_STATE_CANCELED',
      );
    }
    await eventually(() => expect(tasks.filter(({ taskId }) => aborted.has(taskId))).toHaveLength(20));
    for (const { taskId } of tasks) expect((await network.getTask('clerk', taskId)).state).toBe('canceled');
  });

  it('leaves a task alone that is silent for three leases', async () => {
    const { taskId, state } = await network.send('clerk', 'go', { skill: 'silent' });
    expect(state).toBe('completed');
    expect(runsOf(taskId)).toHaveLength(1);
  });

  it('serves a reader in full while another never reads', async () => {
    const { taskId } = await network.send('probe', script({ chunks: 5000, chunkBytes: 4096 }), {
      returnImmediately: true,
    });
    const from = { headers: { 'last-event-id': '1' } };
    const idle = await openStream(network, 'probe', 'SubscribeToTask', { id: taskId }, from);
    const events = await collect(await openStream(network, 'probe', 'SubscribeToTask', { id: taskId }, from));
    expect(events.flatMap(chunksIn).map((chunk) => chunk.replace(/\.+$/, ''))).toEqual(upTo(5000));
    await idle.next();
    await idle.return();
  });

  it('queues what it has no room for, lets any replica take it, and refuses past the limit', async () => {
    held = gate();
    const send = () => network.send('narrow', 'go', { returnImmediately: true });
    const tasks = [await send(), await send()];
    expect(tasks.map(({ state }) => state)).toEqual(['working', 'submitted']);
    await eventually(() => expect(runsOf(tasks[1].taskId)).toHaveLength(1));

    const refusal = await eventually(async () => {
      const outcome = await send().catch((error) => error);
      if (!(outcome instanceof Error)) tasks.push(outcome);
      expect(outcome).toBeInstanceOf(Error);
      return outcome;
    });
    expect(refusal.message).toMatch(/503.*queue is full/);

    held.open();
    for (const { taskId } of tasks) {
      await eventually(async () => expect((await network.getTask('narrow', taskId)).state).toBe('completed'));
      expect(runsOf(taskId)).toHaveLength(1);
    }
  });
});
