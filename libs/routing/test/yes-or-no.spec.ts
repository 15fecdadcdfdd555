import { expect, it } from 'vitest';
import { readYesOrNo } from '../../agent/src/language/yes-or-no.js';

it.each([
  'Yes, please!',
  'y',
  'go ahead',
  'Of course',
  'I have no objection',
  'no problem',
  '好的，同意',
  '确认',
  '👍',
])('reads "%s" as yes', (reply) => expect(readYesOrNo(reply)).toBe(true));

it.each(['No, thanks', "don't", 'no, stop', 'never mind', '不要', '不可以', '算了'])('reads "%s" as no', (reply) =>
  expect(readYesOrNo(reply)).toBe(false),
);

it.each([
  '',
  'please',
  'ok?',
  'yes, but on Friday',
  'yes no',
  'No, problem',
  'not sure',
  'yes if it is free',
  '可以吗',
  '好不好',
  '要不要',
  `yes${' '.repeat(300)}but later`,
  `${'ok '.repeat(19)}x`,
])('reads %j as neither', (reply) => expect(readYesOrNo(reply)).toBeUndefined());
