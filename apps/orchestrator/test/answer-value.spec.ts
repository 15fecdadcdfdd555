import { expect, it } from 'vitest';
import { valueIn } from '../src/executor/answer-value.js';

it.each([
  ['３。', undefined, 3],
  ['−0.50', 'number', -0.5],
  ['007', 'number', 7],
  ['01234', undefined, '01234'],
  ['12345678901234567890', undefined, '12345678901234567890'],
  ['1984', 'string', '1984'],
  ['Yes, please', 'boolean', true],
  ['是的', 'boolean', true],
  ['不要', 'boolean', false],
  ['False', 'boolean', false],
  ['y', undefined, 'y'],
  ['right', undefined, 'right'],
  ['["no"]', 'array', ['no']],
  ['"yes"', undefined, 'yes'],
])('reads the answer %j to a field of the type %s as %j', (answer, type, value) => {
  expect(valueIn(answer, type)).toEqual(value);
});
