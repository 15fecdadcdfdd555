import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, defineApp, Skill, TaskFailure } from 'rookery';
import orchestrator from 'rookery/orchestrator';
import { startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { errorCodeOf } from './support/states.js';

let network, script, effects;

@Agent({ name: 'clerk', description: 'Does as the test says', calls: ['serial', 'quiz'] })
class Clerk {
  @Skill({ id: 'serial', description: 'Gives the next number', effects: 'keyed' })
  serial(task) {
    return task.step('count', () => String(effects.push('serial')));
  }

  @Skill({ id: 'quiz', description: 'Asks', effects: 'none' })
  async quiz(task) {
    return (await task.ask('Which?')).text;
  }

  @Skill({ id: 'work', description: 'Works', effects: 'keyed' })
  work(task) {
    return script(task);
  }
}

beforeAll(async () => {
  network = await startNetwork({
    apps: [orchestrator, defineApp({ agents: [Clerk] })],
    env: { LEASE: '1s', LOG_LEVEL: 'silent' },
  });
});
beforeEach(() => void (effects = []));
afterAll(() => network.close());

const act = (task, name, work: () => unknown = () => {}) => task.step(name, async () => (effects.push(name), work()));
const fail = (error) => () => Promise.reject(error);
const start = (skill) => ((script = skill), network.send('clerk', 'go', { skill: 'work' }));
const answer = ({ taskId }, skill = script) => ((script = skill), network.send('clerk', 'yes', { taskId }));

describe('a rerun', () => {
  it('takes the catch branch again, though the step would now succeed', async () => {
    const asked = await start(async (task) => {
      await act(task, 'pay');
      try {
        await act(task, 'ledger', effects.includes('ledger') ? undefined : fail(new Error('down')));
        return 'paid and booked';
      } catch {
        await act(task, 'refund');
        await task.ask('Refunded. Understood?');
        return 'refunded';
      }
    });
    expect((await answer(asked)).text).toBe('refunded');
    expect(effects).toEqual(['pay', 'ledger', 'refund']);
  });

  it("catches the same error as the first run: its class, fields and cause, and not a client's internals", async () => {
    class BankError extends Error {}
    class Declined extends BankError {
      response = { status: 402, data: { code: 'no_funds' }, headers: new Headers({ authorization: 'secret' }) };
    }
    const seen = [];
    const asked = await start(async (task) => {
      const error = await act(task, 'pay', fail(new Declined('No', { cause: new TypeError('Why') }))).catch((e) => e);
      const classes = [Declined, BankError, Error, TaskFailure].map((type) => error instanceof type);
      seen.push([classes, error.message, error.response, error.cause instanceof TypeError]);
      await task.ask('And now?');
    });
    await answer(asked);
    const expected = [[true, true, true, false], 'No', { status: 402, data: { code: 'no_funds' } }, true];
    expect(seen).toEqual([expected, expected]);
  });

  it('meets each failed try of a step again, and then its result', async () => {
    const asked = await start(async (task) => {
      let tries = 1;
      const flaky = () => (effects.length < 3 ? Promise.reject('busy') : 'done');
      while ((await act(task, 'pay', flaky).catch((thrown) => thrown)) === 'busy') tries++;
      await task.ask('Go on?');
      return tries;
    });
    expect((await answer(asked)).data).toBe(3);
    expect(effects).toHaveLength(3);
  });

  it('takes the catch branch of a stream again', async () => {
    const asked = await start(async (task) => {
      try {
        await task.stream(async function* () {
          if (effects.length === 0) throw new Error('down');
          yield 'the report';
        });
        return 'delivered';
      } catch {
        await act(task, 'refund');
        await task.ask('Refunded. Understood?');
        return 'refunded';
      }
    });
    expect((await answer(asked)).text).toBe('refunded');
  });

  it('tells a call from an equal one within a step that it skips', async () => {
    const asked = await start(async (task) => {
      const serial = async () => (await task.call('serial', 'next')).text;
      const numbers = [await task.step('first', serial), await serial()];
      await task.ask('Go on?');
      return [...numbers, await serial()].join();
    });
    expect((await answer(asked)).text).toBe('1,2,3');
  });

  it.each([
    ['a step with no effects of its own', (task, work) => task.step('outer', work, { effects: 'none' })],
    ["the answer to a child's question", (task, work) => task.call('quiz', 'go', { onQuestion: work })],
  ])('goes on past an effect within %s', async (_, enclose) => {
    const asked = await start(async (task) => {
      await enclose(task, () => sleep(1).then(() => act(task, 'inner', () => 'this')));
      await task.ask('Ship it?');
      await act(task, 'ship');
    });
    expect((await answer(asked)).state).toBe('completed');
    expect(effects).toEqual(['inner', 'ship']);
  });

  it('gives a race the same winner', async () => {
    const asked = await start(async (task) => {
      const slow = act(task, 'slow', () => sleep(30, 'slow'));
      const quick = act(task, 'first').then(() => act(task, 'second', () => 'quick'));
      const winner = await Promise.race([slow, quick]);
      await slow;
      return `${(await task.ask(`The winner is ${winner}`)).text}: ${winner}`;
    });
    expect((await answer(asked)).text).toBe(`yes: ${asked.statusText.split(' ').at(-1)}`);
  });
});

describe('changed code', () => {
  const version =
    (...steps) =>
    async (task) => {
      await Promise.all(steps.map((name) => act(task, name)));
      await task.ask('Ship it?');
      await act(task, 'ship');
      return 'shipped';
    };

  it.each([
    ['renames a step', ['pay'], ['charge']],
    ['renames one of two parallel steps', ['hold', 'pay'], ['charge', 'hold']],
    ['drops a step', ['pay'], []],
  ])('that %s stops before acting, and its retry finishes after a rollback', async (_, before, after) => {
    const stopped = await answer(await start(version(...before)), version(...after));
    expect([stopped.state, errorCodeOf(stopped)]).toEqual(['failed', 'code_changed']);
    expect(stopped.statusText).toContain('"pay"');
    expect(effects).toEqual(before);

    script = version(...before);
    const message = { messageId: stopped.taskId, role: 'ROLE_USER', parts: [{ text: '' }] };
    const { task } = await network.call('clerk', 'SendMessage', {
      message: { ...message, metadata: { retryOf: stopped.taskId } },
    });
    expect(task.status.state).toBe('TASK_STATE_COMPLETED');
    expect(effects).toEqual([...before, 'ship']);
  });

  it('that renames a step which was cut off stops too', async () => {
    const cutOff = (name) => (task) => Promise.all([act(task, name, () => new Promise(() => {})), task.ask('Well?')]);
    expect(errorCodeOf(await answer(await start(cutOff('pay')), cutOff('charge')))).toBe('code_changed');
    expect(effects).toEqual(['pay']);
  });

  it('that renames a step within a stream within a step stops too', async () => {
    const nested = (name) => (task) =>
      task.step('outer', () =>
        task.stream(async function* () {
          await act(task, name);
          yield (await task.ask('Well?')).text;
        }),
      );
    expect(errorCodeOf(await answer(await start(nested('pay')), nested('charge')))).toBe('code_changed');
    expect(effects).toEqual(['pay']);
  });

  it('that adds a step goes on, also past steps that were taken within others', async () => {
    const nested = (more) => async (task) => {
      await task.step('outer', () => sleep(1).then(() => act(task, 'inner')));
      await task.stream(async function* () {
        yield String(await act(task, 'streamed'));
      });
      return version(...more)(task);
    };
    expect((await answer(await start(nested([])), nested(['added']))).state).toBe('completed');
    expect(effects).toEqual(['inner', 'streamed', 'added', 'ship']);
  });
});

describe('a task that ends early says what it did', () => {
  it('when it fails', async () => {
    const failed = await start((task) => act(task, 'pay').then(fail(new TaskFailure('No stock'))));
    expect(failed.statusText).toBe('No stock\nDone before that:\n- pay');
  });

  it('when it is canceled', async () => {
    const { taskId } = await start((task) => act(task, 'pay').then(() => task.ask('Ship it?')));
    const { status } = await network.call('clerk', 'CancelTask', { id: taskId });
    expect(status.message.parts).toEqual([{ text: 'Done before that:\n- pay' }]);
  });
});

describe('a skill fails', () => {
  const explode = () => {
    throw new Error('from a getter');
  };
  const unreadable = (field) => Object.defineProperty(new Error(), field, { get: explode });
  const revoked = () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    return (revoke(), proxy);
  };

  it.each([
    ['throws an error whose stack cannot be read', fail(unreadable('stack'))],
    ['throws a revoked proxy', () => Promise.reject(revoked())],
    ['has a step throw an error whose message cannot be read', (task) => task.step('a', fail(unreadable('message')))],
    ['returns a function', () => () => {}],
    ['returns a symbol', () => Symbol()],
    ['returns a Map', () => new Map([[1, 2]])],
    ['returns NaN', () => NaN],
    ['emits a function', (task) => task.emit(explode)],
  ])('when it %s', async (_, skill) => {
    const failed = await start(skill);
    expect([failed.state, errorCodeOf(failed)]).toEqual(['failed', 'internal']);
  });
});
