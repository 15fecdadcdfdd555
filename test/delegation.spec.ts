import {
  Agent,
  type CallOptions,
  Content,
  defineApp,
  type Output,
  Skill,
  type TaskContext,
  TaskRejection,
} from 'rookery';
import { eventually, type SendOptions, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, afterEach, assert, beforeAll, describe, expect, it, vi } from 'vitest';
import type { ListTasksResponse, Message } from '#protocol';
import probe from '../apps/agents/probe/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';
import { PeerClient } from '../libs/client/src/peer-client.js';
import { type Answerer, startForeignAgent, taskIn } from './support/foreign-agent.js';
import { gate } from './support/gate.js';
import { chunksIn, script, times, upTo } from './support/streams.js';

type Order = CallOptions & { to: string; input?: Output };

@Agent({ name: 'parent', description: 'Delegates as it is told', calls: ['*'] })
class Parent {
  questions: string[] = [];

  @Skill({ id: 'delegate', description: 'Makes the calls in its data, side by side', effects: 'keyed' })
  async delegate(task: TaskContext) {
    const results = await Promise.all(
      (task.content.data as Order[]).map(({ to, input = 'go', ...options }) => task.call(to, input, options)),
    );
    return new Content(results.flatMap(({ parts }) => parts));
  }

  @Skill({ id: 'bounce', description: 'Calls back', effects: 'none' })
  bounce(task: TaskContext) {
    return task.call('other/bounce', 'again');
  }

  @Skill({
    id: 'haggle',
    description: "Answers a child's first question itself, and passes on the rest",
    effects: 'keyed',
  })
  haggle(task: TaskContext) {
    return task.call(task.text, 'go', {
      onQuestion: (question, { turn, ask }) => {
        this.questions.push(question.text);
        return turn === 1 ? { offer: 5 } : ask(`They ask: ${question.text}`);
      },
    });
  }

  @Skill({ id: 'fickle', description: 'Sends another input in every run', effects: 'keyed' })
  async fickle(task: TaskContext) {
    await task.call('other/whoami', { nonce: Math.random() });
    await task.ask('Go on?');
  }
}

@Agent({ name: 'other', description: 'Is called', calls: ['parent/bounce'] })
class Other {
  @Skill({ id: 'bounce', description: 'Calls back', effects: 'none' })
  bounce(task: TaskContext) {
    return task.call('parent/bounce', 'again');
  }

  @Skill({ id: 'sell', description: 'Asks twice', effects: 'none' })
  async sell(task: TaskContext) {
    const [price, day] = [await task.ask('How much?'), await task.ask('When?')];
    return `${(price.data as { offer: number }).offer} on ${day.text}`;
  }

  @Skill({ id: 'decline', description: 'Declines in a bare message', effects: 'none', answers: 'message' })
  decline() {
    throw new TaskRejection('Not today');
  }

  @Skill({ id: 'whoami', description: 'Names its caller' })
  whoami({ caller }: TaskContext) {
    return `${caller.subject} by ${caller.actors.join()}`;
  }
}

const parent = defineApp({ agents: [Parent] });

describe('delegation', () => {
  let network: TestNetwork;
  const peers: { close(): void }[] = [];
  let serial = 0;

  beforeAll(async () => {
    const apps = [orchestrator, parent, defineApp({ agents: [Other] }), probe];
    network = await startNetwork({ apps, env: { LEASE: '1s', LOG_LEVEL: 'silent' } });
  });
  afterEach(() => {
    for (const peer of peers.splice(0)) peer.close();
  });
  afterAll(() => network.close());

  const delegate = (calls: Order | Order[], options?: SendOptions) =>
    network.send('parent', [calls].flat(), { skill: 'delegate', ...options });
  const reaches = (taskId: string | undefined, state: string, agent = 'parent') =>
    eventually(async () => {
      const task = await network.getTask(agent, taskId!);
      expect(task.state).toBe(state);
      return task;
    });
  const childrenOf = async ({ contextId }: { contextId?: string }) =>
    (await network.call<ListTasksResponse>('probe', 'ListTasks', { contextId })).tasks;
  const childOf = (parent: { contextId?: string }) =>
    eventually(async () => {
      const [child] = await childrenOf(parent);
      assert(child);
      return child;
    });
  const crash = (taskId: string | undefined, leaseLeft = '0') =>
    network.database.query(
      `UPDATE rookery.tasks SET worker = 'dead', fence = fence + 1, lease_until = now() + $2::interval WHERE id = $1`,
      [taskId, leaseLeft],
    );

  async function foreign(
    answer: Answerer,
    { streaming, ...registration }: { streaming?: boolean; [field: string]: unknown } = {},
  ) {
    const name = `foreign-${++serial}`;
    const peer = await startForeignAgent(name, answer, { streaming });
    peers.push(peer);
    await network.json('/api/v1/agents', { body: { url: peer.url, ...registration } });
    return { ...peer, name, to: `${name}/work` };
  }
  const answering =
    (text: string): Answerer =>
    ({ event }) =>
      event({ task: taskIn('COMPLETED', { text }) });

  it("relays a child's question, and gives the same child the answer once, from another replica", async () => {
    const asked = await delegate({ to: 'probe', input: script({ ask: 'Which one?' }) });
    expect([asked.state, asked.statusText]).toEqual(['input-required', 'Which one?']);
    const { url } = await network.addReplica(parent);
    const answer = { pick: null, nested: [1, 'two'] };
    expect((await network.send('parent', answer, { taskId: asked.taskId, url })).data).toEqual(answer);

    const children = await childrenOf(asked);
    expect(children).toHaveLength(1);
    expect(children[0]?.history?.filter(({ role }) => role === 'ROLE_USER').map(({ parts }) => parts)[1]).toEqual([
      { data: answer },
    ]);
    expect(children[0]?.history).toHaveLength(3);
  });

  it('asks in turn when two children ask at once, while a third goes on working', async () => {
    const inputs = [script({ ask: 'A?' }), script({ ask: 'B?' }), script({ chunks: 3, everyMs: 500 })];
    let task = await delegate(inputs.map((input) => ({ to: 'probe', input })));
    while (task.state === 'input-required')
      task = await network.send('parent', `to ${task.statusText}`, { taskId: task.taskId });
    expect(chunksIn(task)).toEqual(['to A?', 'to B?', '1,2,3,']);
    expect(await childrenOf(task)).toHaveLength(3);
  });

  it("answers a child's question by code once, and passes the next one up", async () => {
    const asked = await network.send('parent', 'other/sell', { skill: 'haggle' });
    expect([asked.state, asked.statusText]).toEqual(['input-required', 'They ask: When?']);
    expect((await network.send('parent', 'Monday', { taskId: asked.taskId })).text).toBe('5 on Monday');
    expect(
      network
        .app('parent')
        .nest.get(Parent)
        .questions.filter((text) => text === 'How much?'),
    ).toHaveLength(1);
  });

  it('gives repeated calls a child each', async () => {
    expect(await childrenOf(await delegate([{ to: 'probe' }, { to: 'probe' }]))).toHaveLength(2);
  });

  it('learns at once that a skill which answers with a bare message has declined', async () => {
    const { state, statusText } = await network.send('parent', [{ to: 'other/decline' }], { skill: 'delegate' });
    expect([state, statusText]).toEqual(['failed', 'Not today']);
  });

  it("passes a child's chunks on once, also when the parent crashes midway", async () => {
    const call = { to: 'probe', input: script({ chunks: 20, everyMs: 50 }), relay: true, key: 'count' };
    const started = await delegate(call, { returnImmediately: true });
    await eventually(async () => chunksIn(await network.getTask('parent', started.taskId!)).length > 2);
    await crash(started.taskId);
    const { task } = await reaches(started.taskId, 'completed');
    expect(task?.artifacts?.[0]?.parts.map(({ text }) => text)).toEqual(upTo(20));
    expect(await childrenOf(started)).toHaveLength(1);
  });

  it("fails with the child's reason, without trying again", async () => {
    const failed = await delegate({ to: 'probe', input: script({ fail: 'Out of paper' }), key: 'print' });
    expect([failed.state, failed.statusText]).toEqual(['failed', 'Out of paper']);
    expect(failed.task?.status.message?.metadata?.error).toEqual({ code: 'failed', agent: 'probe', step: 'print' });
    expect(await childrenOf(failed)).toHaveLength(1);
  });

  it("gives a child every key of a call's metadata", async () => {
    const peer = await foreign(answering('done'));
    await delegate({ to: peer.to, metadata: JSON.parse('{"__proto__":{"a":1},"b":2}') as CallOptions['metadata'] });
    expect(JSON.stringify(peer.calls[0]!.message!.metadata)).toBe('{"__proto__":{"a":1},"b":2,"skill":"work"}');
  });

  it('waits for a child that answers "submitted"', async () => {
    const peer = await foreign(
      ({ method, nth, result }) =>
        result(
          method === 'SendMessage'
            ? { task: taskIn('SUBMITTED') }
            : nth < 4
              ? taskIn('WORKING')
              : taskIn('COMPLETED', { text: 'late' }),
        ),
      { streaming: false },
    );
    expect((await delegate({ to: peer.to })).text).toBe('late');
  });

  it.each([
    ['working', { sleepMs: 60_000 }],
    ['input-required', { ask: 'Well?' }],
  ])('cancels the child of a parent that is %s', async (state, steps) => {
    const started = await delegate({ to: 'probe', input: script(steps) }, { returnImmediately: true });
    await reaches(started.taskId, state);
    const child = await childOf(started);
    await network.call('parent', 'CancelTask', { id: started.taskId });
    expect((await reaches(child.id, 'canceled', 'probe')).state).toBe('canceled');
  });

  it('cancels the other children when one fails', async () => {
    const failed = await delegate(
      [script({ sleepMs: 60_000 }), script({ sleepMs: 200, fail: 'No' })].map((input) => ({ to: 'probe', input })),
    );
    await eventually(async () =>
      expect((await childrenOf(failed)).map(({ status }) => status.state).sort()).toEqual([
        'TASK_STATE_CANCELED',
        'TASK_STATE_FAILED',
      ]),
    );
  });

  it('cancels a child whose id arrives only after the parent was canceled, and starts no fallback', async () => {
    const slow = gate();
    const peer = await foreign(
      async ({ method, event, result }) => {
        if (method === 'CancelTask') return result(taskIn('CANCELED'));
        await slow.opened;
        await event({ task: taskIn('WORKING') });
      },
      { effects: 'none' },
    );
    const spare = await foreign(answering('spare'));
    const { taskId } = await delegate({ to: peer.to, fallback: [spare.to] }, { returnImmediately: true });
    await eventually(() => peer.calls.length > 0);
    await network.call('parent', 'CancelTask', { id: taskId });
    slow.open();
    await eventually(() => expect(peer.calls.at(-1)).toMatchObject({ method: 'CancelTask', id: 'child' }));
    expect(spare.calls).toEqual([]);
  });

  it("finds and cancels a child whose id was lost in the parent's crash", async () => {
    const connector = network.app('parent').nest.get(PeerClient);
    const connect = connector.connect.bind(connector);
    vi.spyOn(connector, 'connect').mockImplementationOnce((...target) =>
      Object.assign(connect(...target), {
        async *send(message: Message) {
          await connect(...target)
            .send(message)
            [Symbol.asyncIterator]()
            .next();
          yield await new Promise<never>(() => {});
        },
      }),
    );
    const started = await delegate({ to: 'probe', input: script({ sleepMs: 60_000 }) }, { returnImmediately: true });
    const child = await childOf(started);
    await crash(started.taskId, '2 s');
    await network.call('parent', 'CancelTask', { id: started.taskId });
    await reaches(child.id, 'canceled', 'probe');
    expect(await childrenOf(started)).toHaveLength(1);
  });

  it('neither sends again nor falls back after a crash, when a child with effects may have started', async () => {
    const peer = await foreign(() => gate().opened);
    const spare = await foreign(answering('spare'), { fallbackFor: peer.name });
    const { taskId } = await delegate({ to: peer.to }, { returnImmediately: true });
    await eventually(() => peer.calls.length > 0);
    await crash(taskId);
    expect((await reaches(taskId, 'failed')).statusText).toMatch(/may have started/);
    expect([peer.calls.length, spare.calls.length]).toEqual([1, 0]);
  });

  it.each([
    ['none', 'completed', 2],
    ['keyed', 'completed', 2],
    ['unknown', 'failed', 1],
  ])('after a reset, a skill whose effects are %s ends %s with one messageId', async (effects, state, sends) => {
    const peer = await foreign((call) => (call.nth === 1 ? call.reset() : answering('ok')(call)), { effects });
    expect((await delegate({ to: peer.to })).state).toBe(state);
    expect(peer.calls.map(({ message }) => message?.messageId)).toEqual(
      Array(sends).fill(peer.calls[0]?.message?.messageId),
    );
  });

  it('does not retry or fall back when the peer refuses the input', async () => {
    const peer = await foreign(({ error }) => error(-32602, 'No such colour'), { effects: 'none' });
    const spare = await foreign(answering('spare'), { fallbackFor: peer.name });
    expect((await delegate({ to: peer.to })).statusText).toContain('No such colour');
    expect([peer.calls.length, spare.calls.length]).toEqual([1, 0]);
  });

  it('falls back, whatever the effects, when the peer refuses connections', async () => {
    const peer = await foreign(answering('first'));
    await foreign(answering('spare'), { fallbackFor: peer.name });
    peer.close();
    await eventually(async () => expect((await delegate({ to: peer.to })).text).toBe('spare'));
  });

  it('sends again after a 429, whatever the effects', async () => {
    const peer = await foreign((call) =>
      call.nth === 1 ? call.response.writeHead(429, { 'retry-after': '0' }) : answering('ok')(call),
    );
    expect((await delegate({ to: peer.to })).text).toBe('ok');
  });

  it('does not wait out a long Retry-After, but falls back, or fails if it exceeds what a call may take', async () => {
    const peer = await foreign(({ response }) => response.writeHead(429, { 'retry-after': '3600' }));
    const spare = await foreign(answering('spare'));
    expect((await delegate({ to: peer.to, fallback: [spare.to] })).text).toBe('spare');
    expect((await delegate({ to: peer.to })).statusText).toContain('429');
    expect(peer.calls).toHaveLength(2);
  });

  it.each<[string, Answerer]>([
    ['errors', ({ response }) => response.writeHead(500)],
    ['timeouts', () => gate().opened],
  ])('opens the breaker after five %s, and closes it when the peer is well again', async (_, fault) => {
    let answer = fault;
    const peer = await foreign((call) => answer(call), { timeout: '500ms' });
    await foreign(answering('spare'), { fallbackFor: peer.name });
    const failed = await times(5, () => delegate({ to: peer.to }));
    expect(failed.map(({ state }) => state)).toEqual(Array(5).fill('failed'));

    answer = answering('well');
    expect((await delegate({ to: peer.to })).text).toBe('spare');
    expect(peer.calls).toHaveLength(5);
    await eventually(async () => expect((await delegate({ to: peer.to })).text).toBe('well'));
  });

  it('reattaches when the stream breaks', async () => {
    const peer = await foreign(async (call) => {
      if (call.nth > 1) return answering('whole')(call);
      await call.event({ task: taskIn('WORKING') });
      await eventually(
        async () =>
          (
            await network.database.query(
              `SELECT FROM rookery.audit_logs WHERE action = 'call.accepted' AND detail LIKE $1`,
              [`%"${peer.name}"%`],
            )
          ).length > 0,
      );
      call.reset();
    });
    expect((await delegate({ to: peer.to })).text).toBe('whole');
    expect(peer.calls.map(({ method }) => method)).toEqual(['SendStreamingMessage', 'SubscribeToTask']);
  });

  it('times out, and cancels the child that it gave up on', async () => {
    const peer = await foreign(async ({ method, event, result }) => {
      if (method === 'CancelTask') return result(taskIn('CANCELED'));
      await event({ task: taskIn('WORKING') });
      await gate().opened;
    });
    expect((await delegate({ to: peer.to, timeoutMs: 1000 })).statusText).toMatch(/in time/);
    await eventually(() => expect(peer.calls.at(-1)?.method).toBe('CancelTask'));
  });

  it('ends a loop at the hop limit', async () => {
    const { state, statusText } = await network.send('parent', 'go', { skill: 'bounce' });
    expect([state, statusText]).toEqual(['failed', expect.stringMatching(/loop.*8 hops.*parent → other → parent/)]);
  });

  it('will not make a second call with effects because an input changed between runs', async () => {
    const { taskId } = await network.send('parent', 'go', { skill: 'fickle' });
    expect((await network.send('parent', 'yes', { taskId })).statusText).toMatch(
      /differs from the one in this task's earlier run/,
    );
  });

  it('shows the child the right user each time, and stores no token', async () => {
    const tokens = await times(2, (n) => network.token({ sub: `u${n}` }));
    const answers = await times(20, (n) => delegate({ to: 'whoami' }, { token: tokens[n % 2] }));
    expect(answers.map(({ text }) => text)).toEqual(answers.map((_, n) => `u${n % 2} by parent`));
    expect(await network.database.query(`SELECT body FROM rookery.task_log WHERE body LIKE '%eyJ%'`)).toEqual([]);
  });
});
