import { Agent, Clarification, Content, defineApp, file, reply, Skill, TaskFailure } from 'rookery';
import { startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { chunksIn, messageOf } from './support/streams.js';

@Agent({ name: 'desk', description: 'Shows what a skill can do' })
class Desk {
  @Skill({
    id: 'order',
    description: 'Orders some items',
    examples: ['order three apples'],
    input: z.object({
      item: z.string().describe('what to order'),
      count: z.int().positive(),
      rush: z.boolean().default(false),
    }),
    parse: (text) => {
      if (text.includes('some')) return new Clarification('How many is some?', { item: 'pears' });
      const [item, count] = [/apples|pears/.exec(text)?.[0], /-?\d+/.exec(text)?.[0]];
      return { ...(item && { item }), ...(count && { count: Number(count) }) };
    },
  })
  order(task) {
    return reply('ordered', task.input);
  }

  @Skill({ id: 'recall', description: 'Recalls the conversation', examples: ['what did I say earlier'] })
  async recall(task) {
    const first = (tasks) => tasks.map(({ history }) => history[0].parts[0].text);
    return { conversation: first(await task.conversation()), references: first(await task.references()) };
  }

  @Skill({ id: 'greet', description: 'Answers with a bare message', answers: 'message' })
  greet() {
    return 'hello';
  }

  @Skill({ id: 'spell', description: 'Streams', inputModes: ['text/*'] })
  async *spell(task) {
    yield* task.text;
  }

  @Skill({ id: 'export', description: 'Gives a file' })
  export() {
    return file(Buffer.from('a,b'), { filename: 'out.csv', mediaType: 'text/csv' });
  }

  @Skill({ id: 'unlock', description: 'Needs a sign-in', effects: 'none' })
  async unlock(task) {
    return (await task.ask('Sign in', { state: 'auth-required' })).text;
  }

  @Skill({ id: 'nest', description: 'Asks and emits inside a step, and after it', effects: 'none' })
  async nest(task) {
    await task.step('inner', async () => task.emit(await task.ask('Inside?')));
    await task.emit(await task.ask('Outside?'));
  }

  @Skill({ id: 'misbehave', description: 'Goes wrong' })
  async misbehave(task) {
    if (task.text === 'throw') throw new Error('password=hunter2');
    if (task.text === 'refuse') throw new TaskFailure('Out of stock', { code: 'stock' });
    if (task.text === 'ask') await task.ask('Sure?');
    if (task.text === 'twice') for (const n of [1, 2]) await task.step('same', () => n);
    if (task.text === 'early') {
      const failing = () => Promise.reject(new TaskFailure('Before its turn'));
      for (const step of [task.step('a', () => 1), task.step('b', failing)]) await step;
    }
    if (task.text === 'hang') await new Promise(() => {});
    if (task.text === 'flood') for (;;) await task.emit('x'.repeat(10_000));
    return { big: 1n };
  }
}

describe('a skill', () => {
  let network;
  beforeAll(async () => {
    const env = { LOG_LEVEL: 'silent', MAX_TASK_BYTES: '1000000' };
    network = await startNetwork({ apps: [defineApp({ agents: [Desk] })], env });
  });
  afterAll(() => network.close());

  it('gets its input from data, from typed JSON or from text, with its skill chosen to fit', async () => {
    for (const input of [{ item: 'apples', count: 3 }, '{"item":"apples","count":3}', 'order 3 apples']) {
      const sent = await network.send('desk', input);
      const { data } = typeof input === 'string' ? await network.send('desk', 'yes', { taskId: sent.taskId }) : sent;
      expect(data).toEqual({ item: 'apples', count: 3, rush: false });
    }
  });

  it('asks for what is missing, unclear or invalid, and merges the answers', async () => {
    const { taskId, statusText } = await network.send('desk', 'hm', { skill: 'order' });
    expect(statusText).toBe('Please give me item (what to order) and count.');
    expect((await network.send('desk', 'some', { taskId })).statusText).toBe('How many is some?');
    expect((await network.send('desk', '-2', { taskId })).statusText).toMatch(/^count: .*Please give me count\.$/);
    expect((await network.send('desk', 2, { taskId })).data).toEqual({ item: 'pears', count: 2, rush: false });
  });

  it('rejects invalid data, naming the field', async () => {
    const { state, statusText } = await network.send('desk', { item: 'apples', count: 'many' });
    expect([state, statusText]).toEqual(['rejected', expect.stringContaining('count')]);
  });

  it("reads its conversation and its references, but never another user's", async () => {
    const token = await network.token({ sub: 'u2' });
    const [mine, , theirs] = [
      await network.send('desk', 'one', { skill: 'spell', contextId: 'talk' }),
      await network.send('desk', 'two', { skill: 'greet', contextId: 'talk' }),
      await network.send('desk', 'secret', { skill: 'spell', contextId: 'talk', token }),
    ];
    const fields = {
      contextId: 'talk',
      referenceTaskIds: [theirs.taskId, mine.taskId, 'nonsense'],
      metadata: { skill: 'recall' },
    };
    const { task } = await network.call('desk', 'SendMessage', { message: messageOf({}, fields) });
    expect(task.artifacts[0].parts[0].data).toEqual({ conversation: ['one', 'two'], references: ['one'] });
  });

  it('may answer with a bare message, which is deduplicated and never shown as a task', async () => {
    const request = { message: messageOf({}, { contextId: 'bare', metadata: { skill: 'greet' } }) };
    const answer = await network.call('desk', 'SendMessage', request);
    expect(answer.message.parts).toEqual([{ text: 'hello' }]);
    expect(await network.call('desk', 'SendMessage', request)).toEqual(answer);
    expect((await network.call('desk', 'ListTasks', { contextId: 'bare' })).tasks).toEqual([]);
  });

  it('streams a generator, gives files, and refuses media types that it does not take', async () => {
    expect(chunksIn(await network.send('desk', 'abc', { skill: 'spell' })).join('')).toBe('abc');
    expect((await network.send('desk', 'go', { skill: 'export' })).files).toEqual([
      { raw: 'YSxi', filename: 'out.csv', mediaType: 'text/csv' },
    ]);
    const picture = new Content([{ raw: 'AA==', mediaType: 'image/png' }]);
    await expect(network.send('desk', picture, { skill: 'spell' })).rejects.toMatchObject({ code: -32005 });
  });

  it('keeps its questions and artifacts apart from those of a step that it skips', async () => {
    const { taskId } = await network.send('desk', 'go', { skill: 'nest' });
    await network.send('desk', 'one', { taskId });
    expect(chunksIn(await network.send('desk', 'two', { taskId }))).toEqual(['one', 'two']);
  });

  it('may wait for authorization', async () => {
    const { taskId, state } = await network.send('desk', 'open', { skill: 'unlock' });
    expect(state).toBe('auth-required');
    expect((await network.send('desk', 'signed in', { taskId })).text).toBe('signed in');
  });

  it.each([
    ['throw', 'internal', /^The agent failed unexpectedly \(trace \w{32}\)$/],
    ['unstorable', 'internal', /unexpectedly/],
    ['refuse', 'stock', /^Out of stock$/],
    ['early', 'failed', /Before its turn/],
    ['ask', 'cannot_ask', /must declare its effects/],
    ['twice', 'duplicate_step', /"same"/],
    ['flood', 'too_large', /limit/],
  ])('fails clearly on "%s"', async (text, code, reason) => {
    const { state, statusText, task } = await network.send('desk', text, { skill: 'misbehave' });
    expect([state, task.status.message.metadata.error.code]).toEqual(['failed', code]);
    expect(statusText).toMatch(reason);
  });

  it("fails at its caller's deadline", async () => {
    const message = messageOf(undefined, { parts: [{ text: 'hang' }], metadata: { skill: 'misbehave' } });
    const { result } = await network.json('/agents/desk', {
      headers: { 'a2a-version': '1.0', 'rookery-timeout-ms': '50' },
      body: { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } },
    });
    expect(result.task.status.message.metadata.error.code).toBe('deadline_exceeded');
  });

  it('leaves an audit trail of digests, with no content', async () => {
    const { taskId } = await network.send('desk', 'order 3 apples', { skill: 'order' });
    const rows = await network.database.query(
      'SELECT action, detail FROM rookery.audit_logs WHERE task_id = $1 ORDER BY id',
      [taskId],
    );
    expect(rows.map(({ action }) => action)).toEqual(['task.accepted', 'artifact.finished', 'task.completed']);
    expect(rows[1].detail).toMatch(/"sha256":"\w{64}"/);
    expect(JSON.stringify(rows)).not.toContain('apples');
  });

  it('is listed by every filter, in pages that newer tasks do not shift', async () => {
    const token = await network.token({ sub: 'lister' });
    const list = (params) => network.call('desk', 'ListTasks', params, { token });
    const sent = [];
    for (const text of ['a', 'b', 'c', 'd', 'e'])
      sent.unshift(await network.send('desk', text, { skill: 'spell', contextId: 'abc', token }));

    const first = await list({ pageSize: 3 });
    const waiting = await network.send('desk', 'open', { skill: 'unlock', token });
    const second = await list({ pageSize: 3, pageToken: first.nextPageToken });
    expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual(sent.map(({ taskId }) => taskId));
    expect([first.totalSize, second.nextPageToken, first.tasks[0].artifacts]).toEqual([5, '', undefined]);

    expect((await list({ status: 'TASK_STATE_AUTH_REQUIRED' })).tasks.map(({ id }) => id)).toEqual([waiting.taskId]);
    const since = await list({
      contextId: 'abc',
      statusTimestampAfter: sent[0].task.status.timestamp,
      includeArtifacts: true,
      historyLength: 0,
    });
    expect(since.tasks[0]).toEqual({ ...sent[0].task, history: undefined });
    await expect(list({ pageToken: 'nonsense' })).rejects.toThrow(/pageToken/);
  });
});
