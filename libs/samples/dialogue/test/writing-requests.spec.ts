import { expect, it } from 'vitest';
import { splitRequest, topicOf } from '../src/writing-requests.js';

it.each([
  ['Could you please put together a blog post on AI in schools?', 'AI in schools'],
  ['I need a 500-word essay on how AI helps doctors', 'how AI helps doctors'],
  ['Write an AI in education article', 'AI in education'],
  ['What do our documents say about “tides”?', 'tides'],
  ['research the history of Rome, with sources', 'the history of Rome'],
  ['Research tides and write an article about them', 'tides'],
  ['先调研潮汐，然后写一篇文章', '潮汐'],
  ['write an artical about tides', 'tides'],
  ['content moderation', 'content moderation'],
  ['帮我写一篇AI在教育领域的应用的文章', 'AI在教育领域的应用'],
  ['以潮汐为题写一篇文章', '潮汐'],
  ['检索关于数据隐私的材料，并注明出处', '数据隐私'],
  ['研究生教育', '研究生教育'],
  ['Write an article', undefined],
  ['写一篇文章', undefined],
])('the topic of %s is %s', (request, topic) => {
  expect(topicOf(request)).toBe(topic);
});

it('parts a request from the text that came with it', () => {
  expect(splitRequest('请润色：今天天气好', 1)).toEqual({ request: '请润色', material: '今天天气好' });
  expect(splitRequest('Write about this: tides')).toEqual({ request: 'Write about this: tides' });
});
