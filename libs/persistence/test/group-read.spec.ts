import { setImmediate as nextTurn } from 'node:timers/promises';
import { eventually } from 'rookery/testing';
import { expect, it } from 'vitest';
import { FairQueue } from '#capacity';
import { GroupRead } from '../src/reads/group-read.js';
import { DatabaseUnavailable } from '../src/unavailable.js';

const ada = { tenant: 'a', subject: 'ada' };
const MiB = 1024 * 1024;

/** Each statement notes what it was asked, and answers with that once `answer` has resolved. */
function reader({ connections = 1, answer = async (_asked: unknown[]): Promise<unknown> => undefined } = {}) {
  const statements: unknown[][] = [];
  const turns = new FairQueue(connections);
  const statement = async ([asked]: unknown[][]) => {
    statements.push(asked!);
    await answer(asked!);
    return asked!.map((value, index) => ({ n: index + 1, value }));
  };
  const group = new GroupRead(statement, (user, work) => turns.run(user, work), connections);
  const read = async (value, user = ada, bytes = 0) => (await group.read(user, [value], bytes))[0]!.value;
  return { statements, read };
}

it('shares one statement between reads that arrive together, and asks equal ones once', async () => {
  const { statements, read } = reader();
  expect(await Promise.all([1, 2, 1, 3].map((value) => read(value)))).toEqual([1, 2, 1, 3]);
  expect(statements).toEqual([[1, 2, 3]]);
});

it('spreads reads evenly over the connections', async () => {
  const { statements, read } = reader({ connections: 4, answer: () => nextTurn() });
  await Promise.all(Array.from({ length: 40 }, (_, value) => read(value)));
  expect(statements.map(({ length }) => length)).toEqual([10, 10, 10, 10]);
});

it('never gives a read the answer of a statement that was sent before it', async () => {
  const sent: ((value?: unknown) => void)[] = [];
  const { statements, read } = reader({ answer: () => new Promise((resolve) => sent.push(resolve)) });
  const first = read('same');
  await eventually(() => sent.length === 1);
  const second = read('same');
  sent[0]!();
  await eventually(() => sent.length === 2);
  sent[1]!();
  await Promise.all([first, second]);
  expect(statements).toEqual([['same'], ['same']]);
});

it("bounds a statement's bytes, and takes another tenant's reads before the rest of a backlog", async () => {
  const { statements, read } = reader();
  const ofA = ['a1', 'a2', 'a3', 'a4', 'a5', 'a6', 'a7', 'a8'].map((value) => read(value, ada, MiB));
  await Promise.all([...ofA, ...['b1', 'b2'].map((value) => read(value, { tenant: 'b', subject: 'bob' }, MiB))]);
  expect(statements.every(({ length }) => length === 2)).toBe(true);
  expect(statements.slice(0, 3)).toContainEqual(['b1', 'b2']);
});

it('fails a faulty read alone', async () => {
  const { read } = reader({ answer: async (asked) => asked.includes(3) && Promise.reject(new Error('Faulty')) });
  const outcomes = await Promise.all([1, 2, 3, 4, 5].map((value) => read(value).catch(String)));
  expect(outcomes).toEqual([1, 2, 'Error: Faulty', 4, 5]);
});

it('fails a whole batch at once when the database is away', async () => {
  const outage = new DatabaseUnavailable(new Error('Away'));
  const { statements, read } = reader({ answer: () => Promise.reject(outage) });
  expect(await Promise.all([1, 2].map((value) => read(value).catch((error) => error)))).toEqual([outage, outage]);
  expect(statements).toHaveLength(1);
});
