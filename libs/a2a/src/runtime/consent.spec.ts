import { expect, it } from 'vitest';
import type { TaskRow } from '#persistence';
import { TaskRecord } from '../journal/task-record.js';
import { beganUnconfirmed } from './consent.js';

it.each([
  [[], [], false],
  [['input#0'], ['input#0'], false],
  [['pay'], [], true],
  [[], ['4f2a#1'], true],
  [['pay'], ['consent#4f2a#0'], false],
])('takes a task with the steps %j and the answers %j as begun unconfirmed: %s', (steps, answers, begun) => {
  const record = new TaskRecord({} as TaskRow);
  for (const key of steps) record.steps.set(key, null);
  for (const key of answers) record.answers.set(key, record.opening);
  expect(beganUnconfirmed(record)).toBe(begun);
});
