import { randomUUID } from 'node:crypto';
import { Agent, defineApp, Skill, TaskFailure } from 'rookery';
import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { gate } from './support/gate.js';

let network, payments, broken, held;

const pay = (task, work = () => {}) => task.step('pay', (key) => (payments.push(key), work()));
const book = (task) =>
  task.step('book', () => (broken ? Promise.reject(new TaskFailure('The ledger is down')) : 'booked'));

@Agent({ name: 'bank', description: 'Moves money', calls: ['pay_and_book', 'pay_briefly', 'wire'] })
class Bank {
  @Skill({ id: 'pay_and_book', description: 'Pays, then books', effects: 'keyed' })
  async payAndBook(task) {
    await pay(task);
    await task.emit('a receipt', { name: 'receipt' });
    return book(task);
  }

  @Skill({ id: 'pay_briefly', description: 'Answers with a message', effects: 'keyed', answers: 'message' })
  async payBriefly(task) {
    await pay(task);
    return book(task);
  }

  @Skill({ id: 'ask_and_book', description: 'Asks before and after it books', effects: 'keyed' })
  async askAndBook(task) {
    const colour = await task.ask('Which colour?');
    await pay(task);
    await book(task);
    return `${colour.text} ${(await task.ask('Which size?')).text}`;
  }

  @Skill({ id: 'pay_or_refund', description: 'Refunds what it cannot book', effects: 'keyed' })
  async payOrRefund(task) {
    await pay(task);
    return book(task).catch(async (error) => {
      await task.step('refund', () => payments.push('refund'));
      throw error;
    });
  }

  @Skill({ id: 'pay_slowly', description: 'Pays slowly', effects: 'keyed' })
  async paySlowly(task) {
    await pay(task, () => held.opened);
    return 'paid';
  }

  @Skill({ id: 'wire', description: 'Is not safe to repeat' })
  wire() {
    payments.push(randomUUID());
    if (broken) throw new TaskFailure('The line dropped');
    return 'wired';
  }

  @Skill({ id: 'broker', description: 'Has another skill do it', effects: 'keyed' })
  async broker(task) {
    return (await task.call(task.text, 'go')).text;
  }

  @Skill({ id: 'book_then_pay', description: 'Books, then has another skill pay', effects: 'keyed' })
  async bookThenPay(task) {
    await book(task);
    return (await task.call('pay_briefly', 'go')).text;
  }

  @Skill({ id: 'inquire', description: 'Asks', effects: 'none' })
  async inquire(task) {
    return (await task.ask('Which colour?')).text;
  }

  @Skill({ id: 'pay_and_ask', description: 'Pays, then asks', effects: 'keyed' })
  async payAndAsk(task) {
    await pay(task);
    await task.ask('Which colour?');
  }
}
const bank = defineApp({ agents: [Bank] });

const open = async (bankEnv = {}, sharedEnv = {}) => {
  const env = { LEASE: '1s', LOG_LEVEL: 'silent', ...sharedEnv };
  network = await startNetwork({ apps: [orchestrator, bank], env, appEnv: { bank: bankEnv } });
};
beforeEach(() => void ([payments, broken, held] = [[], true, gate()]));

const run = (skill, text = 'go') => network.json('/api/v1/ask', { body: { skill, text } });
const retry = ({ taskId }, body = {}) => network.json(`/api/v1/runs/${taskId}/retry`, { body });
async function runWorkflow(...steps) {
  const name = `flow_${randomUUID().slice(0, 8)}`;
  await network.json(`/api/v1/workflows/${name}`, { method: 'PUT', body: { steps } });
  return run(name);
}

describe('a run', () => {
  beforeAll(() => open());
  afterAll(() => network.close());

  it.each([
    ['a child', 'pay_and_book', 'go'],
    ['a grandchild', 'broker', 'pay_and_book'],
  ])('that is retried does not pay again in %s that paid and then failed', async (_, skill, text) => {
    const failed = await run(skill, text);
    expect(failed).toMatchObject({ state: 'failed', answer: expect.stringContaining('Done before that:\n- pay') });
    const failedAgain = await retry(failed);
    broken = false;
    const done = await retry(failedAgain);
    expect(done).toMatchObject({ state: 'completed', answer: 'a receipt\nbooked', retryOf: failedAgain.taskId });
    expect((await retry(failed, { force: true })).taskId).toBe(failedAgain.taskId);
    expect(payments).toHaveLength(1);
  });

  it('that is retried does not pay again in a child that answers with a message', async () => {
    const failed = await run('pay_briefly');
    broken = false;
    expect(await retry(failed)).toMatchObject({ state: 'completed', answer: 'booked' });
    expect(payments).toHaveLength(1);
  });

  it("that is retried keeps a child's answers, and passes on its next question", async () => {
    const failed = await network.ask('blue', { taskId: (await run('ask_and_book')).taskId });
    broken = false;
    const { taskId, state } = await retry(failed);
    expect(state).toBe('input-required');
    expect((await network.ask('large', { taskId })).answer).toBe('blue large');
    expect(payments).toHaveLength(1);
  });

  it('that is sent again after its deletion keeps the keys of a call that only its retry reached', async () => {
    const send = () => network.send('bank', 'go', { skill: 'book_then_pay', messageId: 'form-2' });
    const retryOf = (await send()).taskId;
    broken = false;
    const message = { messageId: 'retry-2', role: 'ROLE_USER', parts: [{ text: '' }], metadata: { retryOf } };
    await network.call('bank', 'SendMessage', { message });
    await network.database.query(
      `WITH gone AS (DELETE FROM rookery.tasks WHERE skill IN ('book_then_pay', 'pay_briefly') RETURNING id)
       DELETE FROM rookery.task_events USING gone WHERE task_id = id`,
    );
    await send();
    expect(payments).toEqual([payments[0], payments[0]]);
  });

  it('that is retried does not book what was refunded', async () => {
    const failed = await run('pay_or_refund');
    broken = false;
    expect(await retry(failed)).toMatchObject({ state: 'failed', answer: expect.stringContaining('- refund') });
    expect(payments).toEqual([expect.any(String), 'refund']);
  });

  it('that is retried after a call timed out keeps its keys', async () => {
    const failed = await runWorkflow({ id: 'a', skill: 'pay_slowly', timeout: '1s' });
    expect(failed.state).toBe('failed');
    held.open();
    expect(await retry(failed)).toMatchObject({ state: 'completed', answer: 'paid' });
    expect(new Set(payments).size).toBe(1);
  });

  it('is retried only by force where a skill with unknown effects may have acted', async () => {
    const failed = await runWorkflow({ id: 'transfer', skill: 'wire' });
    broken = false;
    await expect(retry(failed)).rejects.toThrow(/409.*transfer.*bank\/wire/);
    expect(payments).toHaveLength(1);
    expect(await retry(failed, { force: true })).toMatchObject({ state: 'completed', answer: 'wired' });
  });

  it('is retried only by force where that skill is further down', async () => {
    const failed = await run('broker', 'wire');
    broken = false;
    const refused = await retry(failed);
    expect(refused).toMatchObject({ state: 'failed', answer: expect.stringContaining('bank/wire') });
    expect(payments).toHaveLength(1);
    expect(await retry(refused, { force: true })).toMatchObject({ state: 'completed', answer: 'wired' });
  });

  it('that is canceled says what its steps had done', async () => {
    broken = false;
    const waiting = await runWorkflow(
      { id: 'a', skill: 'pay_and_book' },
      { id: 'b', skill: 'pay_and_ask', needs: ['a'] },
    );
    const { state, answer } = await network.json(`/api/v1/runs/${waiting.taskId}/cancel`, { method: 'POST' });
    expect(state).toBe('canceled');
    expect(answer).toBe('Done before that:\n- pay_and_book: a receipt\nbooked\n- pay_and_ask: pay');
  });
});

describe('a run with more steps ready than MAX_PARALLEL_STEPS', () => {
  beforeAll(() => open({}, { MAX_PARALLEL_STEPS: '1' }));
  afterAll(() => network.close());

  it('is retried without its new steps keeping the recorded ones from their turn', async () => {
    held.open();
    const failed = await runWorkflow(
      { id: 'a', skill: 'pay_and_book' },
      { id: 'after_a', skill: 'pay_and_book', needs: ['a'] },
      ...[[], ['b0'], ['b1']].map((needs, index) => ({ id: `b${index}`, skill: 'pay_slowly', needs })),
    );
    broken = false;
    expect((await retry(failed)).state).toBe('completed');
    expect(payments).toHaveLength(5);
  });
});

describe('retention', () => {
  beforeAll(() => open({ RETAIN_FINISHED: '200ms' }));
  afterAll(() => network.close());

  const stored = (skill) => network.database.query('SELECT state FROM rookery.tasks WHERE skill = $1', [skill]);
  /** Resolves once a task that ends now has been deleted. */
  async function sweep(messageId = randomUUID()) {
    await network.send('bank', 'go', { skill: 'pay_and_book', messageId });
    await eventually(async () => expect(await stored('pay_and_book')).toEqual([]));
  }

  it('keeps a payment beside a question until the run is over', async () => {
    const { taskId } = await runWorkflow({ id: 'a', skill: 'pay_slowly' }, { id: 'b', skill: 'inquire' });
    held.open();
    await eventually(async () => expect(await stored('pay_slowly')).not.toEqual([{ state: 'working' }]));
    await sweep();
    const done = await network.ask('blue', { taskId });
    expect(done.steps.map(({ text }) => text)).toEqual(['paid', 'blue']);
    expect(payments).toHaveLength(2);
    await eventually(async () => expect(await stored('pay_slowly')).toEqual([]));
  });

  it('leaves a message that is sent again its idempotency keys', async () => {
    await sweep('form-1');
    await sweep('form-1');
    expect(payments).toEqual([payments[0], payments[0]]);
  });
});
