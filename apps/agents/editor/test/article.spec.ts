import { expect, it } from 'vitest';
import { articleIn } from '../src/article.js';

it.each(['Proofread: ', 'Can you polish this paragraph?\n', 'edit my draft:\n\n', '请润色：'])(
  'takes the request %j off the text',
  (request) => {
    expect([articleIn(`${request}The sea rises.`), articleIn(request.replace(/[:：]/, ''))]).toEqual([
      'The sea rises.',
      undefined,
    ]);
  },
);

it.each(['A review of tides\n\n', 'Film review: ', '# Check this out\n\n', '年度检查报告\n'])(
  'keeps the title %j',
  (title) => {
    expect(articleIn(`${title}The sea rises.`)).toBe(`${title}The sea rises.`);
  },
);
