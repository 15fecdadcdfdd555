import { expect, it } from 'vitest';
import { questionsIn } from '../src/questions.js';

it('finds each question in a message', () => {
  expect(questionsIn('Is Node.js fine, and what does it cost?')).toEqual(['Is Node.js fine,', 'what does it cost']);
  expect(questionsIn('API怎么调用，企业版多少钱？')).toEqual(['API怎么调用', '企业版多少钱']);
});
