import { Agent, Content, defineApp, failureIn, Skill, type TaskContext } from 'rookery';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import ticket from '../apps/agents/ticket/src/main.js';
import weather from '../apps/agents/weather/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';
import { CHINESE, ENGLISH } from './non-orders.js';

const done: unknown[] = [];

const Account = z.object({ account: z.string(), reference: z.string().default(() => crypto.randomUUID()) });

@Agent({ name: 'bank', description: 'Looks after accounts' })
class Bank {
  @Skill({
    id: 'close_account',
    description: 'Closes a bank account. 注销银行账户。',
    examples: ['Close account A12', 'Please close my bank account', '注销账户 A12', '帮我注销银行账户'],
    input: Account,
    parse: (text) => ({ account: /A\d+/.exec(text)?.[0] }),
  })
  close(task: TaskContext<z.infer<typeof Account>>) {
    done.push(task.input.account);
    return 'Closed';
  }

  @Skill({ id: 'freeze_card', description: 'Freezes a card', examples: ['Freeze my card'], answers: 'message' })
  freeze() {
    done.push('frozen');
    return 'Frozen';
  }
}

@Agent({ name: 'bell', description: 'Rings the bell' })
class Bell {
  @Skill({ id: 'ring', description: 'Rings the bell', examples: ['Ring the bell'] })
  ring() {
    done.push('rung');
    return 'Rung';
  }
}

@Agent({ name: 'pager', description: 'Pages whoever is on call' })
class Pager {
  @Skill({ id: 'page', description: 'Pages whoever is on call', input: z.object({ note: z.string() }) })
  page(task: TaskContext<{ note: string }>) {
    done.push(task.input.note);
    return 'Paged';
  }
}

const office = defineApp({ name: 'office', agents: [Bank, Bell, Pager] });

let network: TestNetwork;

beforeAll(async () => {
  network = await startNetwork({
    apps: [orchestrator, ticket, weather, office],
  });
});
afterAll(() => network.close());
beforeEach(() => void (done.length = 0));

describe('a skill with effects', () => {
  it.each(['bank', 'orchestrator'])('that words chose at %s shows its input, and runs after one yes', async (agent) => {
    const { state, text, taskId } = await network.send(agent, 'Close account A7');
    expect([state, text]).toEqual(['input-required', expect.stringContaining('account: "A7"')]);
    for (const unclear of ['yes, but A8', 'ok?', new Content([{ text: 'no' }, { data: true }])]) {
      expect((await network.send(agent, unclear, { taskId })).state).toBe('input-required');
    }
    expect(done).toEqual([]);
    expect((await network.send(agent, true, { taskId })).state).toBe('completed');
    expect(done).toEqual(['A7']);
  });

  it.each(['bank', 'orchestrator'])(
    'is confirmed at %s once its input is complete, and a no ends it',
    async (agent) => {
      const { taskId } = await network.send(agent, 'Please close my bank account');
      expect((await network.send(agent, 'A9', { taskId })).text).toContain('account: "A9"');
      const { state, task } = await network.send(agent, 'no', { taskId });
      expect([state, failureIn(task!.status)?.code, done]).toEqual(['rejected', 'not_confirmed', []]);
    },
  );

  it.each([
    ['bank', 'Close account A7', 'close_account'],
    ['orchestrator', 'Close account A7', 'close_account'],
    ['bank', { account: 'A7' }, undefined],
    ['bell', 'Ring', undefined],
  ])('runs unasked at %s for %j with the skill %s', async (agent, input, skill) => {
    expect((await network.send(agent, input, { skill })).state).toBe('completed');
    expect(done).toHaveLength(1);
  });

  it('is not confirmed in a task that a release without consent accepted', async () => {
    const { taskId } = await network.send('bank', 'Please close my bank account');
    await network.database.query(
      `UPDATE rookery.task_events SET body = (body::jsonb - 'format')::text WHERE task_id = $1`,
      [taskId],
    );
    // A replica that has never seen the task reads it from the database.
    const replica = await network.addReplica(office);
    onTestFinished(() => replica.close());
    expect((await network.send('bank', 'A9', { taskId, url: replica.url })).state).toBe('completed');
    expect(done).toEqual(['A9']);
  });

  it('is confirmed when only its agent is named and words fill its input', async () => {
    const ask = (body: object) => network.json<{ state: string }>('/api/v1/ask', { body });
    expect((await network.send('pager', 'Wake nobody')).state).toBe('input-required');
    expect((await ask({ agent: 'pager', text: 'Wake nobody' })).state).toBe('input-required');
    expect((await ask({ agent: 'bell', text: 'Ring' })).state).toBe('completed');
    expect(done).toEqual(['rung']);
  });

  it('that answers with a bare message runs only by name', async () => {
    expect((await network.send('bank', 'Freeze my card')).text).toContain('cannot wait for a confirmation');
    expect((await network.ask('Freeze my card')).answer).toContain('cannot wait for a confirmation');
    expect(done).toEqual([]);
    expect((await network.send('bank', 'Freeze my card', { skill: 'freeze_card' })).text).toBe('Frozen');
  });

  it('in a routed workflow is confirmed once, by the orchestrator', async () => {
    const steps = [{ id: 'ring', skill: 'ring', input: 'now' }];
    const body = { description: 'Starts the fire drill', examples: ['Start the fire drill'], steps };
    await network.json('/api/v1/workflows/fire_drill', { method: 'PUT', body });
    const { state, taskId } = await network.ask('Start the fire drill');
    expect([state, done]).toEqual(['input-required', []]);
    expect([(await network.ask('yes', { taskId })).state, done]).toEqual(['completed', ['rung']]);
  });
});

describe('the ticket agent', () => {
  it('books a plain order unasked, and the rest of the request is served or named', async () => {
    const run = await network.ask(
      'Book a train Guangzhou to Shenzhen tomorrow and tell me if I need an umbrella there',
    );
    expect(run.state).toBe('completed');
    expect(run.answer).toMatch(/Booked one seat[^]*no agent for "tell me if I need an umbrella there"/);
  });

  it.each(['Cancel booking %', 'Under no circumstances cancel booking %'])(
    'cancels for "%s" only when it is wanted',
    async (form) => {
      const journey = { from: 'Wuhan', to: 'Nanjing', date: '2099-01-05' };
      const { data } = await network.send<{ bookingId: string }>('ticket', journey);
      let run = await network.ask(form.replace('%', data.bookingId));
      expect(run.state).toBe(form.startsWith('Cancel') ? 'completed' : 'input-required');
      if (run.state !== 'completed') run = await network.ask('yes', { taskId: run.taskId });
      expect(run.steps).toMatchObject([{ data: { bookingId: data.bookingId, status: 'canceled' } }]);
    },
  );
});

describe('a refusal, condition, quotation or question starts no effect', () => {
  const actions = {
    en: {
      book: 'book a train from Beijing to Shanghai tomorrow',
      cancel: 'cancel booking ',
      close: 'close account A7',
    },
    zh: { book: '订明天北京到上海的火车票', cancel: '取消订单', close: '注销账户A7' },
  };

  it.each([...ENGLISH.map((form) => [form, 'en'] as const), ...CHINESE.map((form) => [form, 'zh'] as const)])(
    '%s',
    async (form, language) => {
      const token = await network.token({ sub: crypto.randomUUID(), scope: 'a2a tickets:book' });
      const journey = { from: 'Chengdu', to: 'Wuhan', date: '2099-02-05' };
      const { data: booking } = await network.send<{ bookingId: string }>('ticket', journey, { token });
      const { book, cancel, close } = actions[language];
      const requests = [
        ['ticket', book],
        ['ticket', cancel + booking.bookingId],
        ['bank', close],
      ] as const;
      await Promise.all(
        requests.flatMap(([agent, action]) =>
          [agent, 'orchestrator'].map((to) => network.send(to, form.replace('%', action), { token })),
        ),
      );
      const { data } = await network.send('ticket', 'list', { token, skill: 'list_bookings' });
      expect([data, done]).toEqual([{ bookings: [booking] }, []]);
    },
  );
});
