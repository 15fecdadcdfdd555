import { Clarification, TaskRejection } from 'rookery';
import { describe, expect, it } from 'vitest';
import { type Journey, readJourney } from '../src/journey.js';

const now = new Date('2027-03-10T04:00:00Z');
const read = (text: string, known?: Partial<Journey>) =>
  readJourney(text, {
    known: known ?? {},
    missing: [],
    answering: Boolean(known),
    language: 'en',
    now,
    timeZone: 'Asia/Shanghai',
  });
const journey = { from: 'Beijing', to: 'Shanghai', date: '2027-03-11' };

describe('reading a journey', () => {
  it.each([
    '订明天北京到上海的火车票',
    '我明天从北京去上海出差，帮我订票并查一下当地天气',
    '订明天北京到上海的票，再查一下后天广州的天气',
    '明天去上海，从北京出发，买张高铁票',
    '我在北京，明天要到上海，帮我订票',
    '北京南站→上海虹桥 3月11日',
    '北京-上海，明天',
    '来一张明天北京到上海的火车票',
    'Can you help me book a train from Beijing to Shanghai tomorrow? Thanks a lot',
    '北京 上海 2027-03-11',
    '买一张明天由北京开往上海的车票',
    '能帮我订一张明天北京去上海的票吗？',
    'Book a train from Beijing to Shanghai tomorrow',
    'Can you book me a ticket to Shanghai from Peking for March 11?',
    'I want to buy a ticket for Beijing to Shanghai on Thursday',
    'I need to travel from Beijing to Shanghai by train tomorrow',
    "I'm in Beijing and need to get to Shanghai tomorrow. Book it, and tell me if it will rain in Wuhan on Friday",
    'BEIJING - SHANGHAI, 11 Mar 2027',
    "Book Beijing to Shanghai on Mar 11, '27",
    'Book Beijing to Shanghai on 11 Mar 27',
  ])('%s', (text) => {
    expect(read(text)).toEqual(journey);
  });

  it.each<[string, Partial<Journey> | undefined, Partial<Journey>]>([
    ['帮我订去广州的票', undefined, { to: 'Guangzhou' }],
    ['I want to book a ticket', undefined, {}],
    ['订明晚西安到南京的票', undefined, { from: "Xi'an", to: 'Nanjing', date: '2027-03-11', time: 'evening' }],
    ['book a train from Beijing to Atlantis', undefined, { from: 'Beijing', to: 'Atlantis', confirm: true }],
    ['订北京到景德镇的票', undefined, { from: 'Beijing', to: '景德镇', confirm: true }],
    ['Sorry to bother you, book Beijing to Shanghai tomorrow, cheers', undefined, journey],
    ['北京，明天', { to: 'Shanghai' }, journey],
    ['明天从北京出发', { to: 'Shanghai' }, journey],
    ['明天北京，两张', { to: 'Shanghai' }, { ...journey, confirm: true }],
    ['Shanghai', { from: 'Beijing', date: '2027-03-11' }, journey],
    ['sorry, to Shanghai, from Beijing, tomorrow', { to: 'Wuhan' }, journey],
  ])('takes from %s only what it says', (text, known, expected) => {
    const result = read(text, known);
    expect(result instanceof Clarification ? result.understood : result).toEqual(expected);
  });

  it.each([
    'a ticket from Beijing to Shanghai or Hangzhou tomorrow',
    '明天从北京到上海再到杭州的票',
    '订明天上海的票',
    'book Beijing to Shanghai next week',
    'book Beijing to Shanghai on Jan 5, 29',
    'on 5 Apr 28, book Beijing to Shanghai',
    'on Apr 5, 28, book Beijing to Shanghai',
    '订北京到上海的票，明天或者后天',
    '订明天北京到上海的票，不对，后天',
  ])('asks about %s', (text) => {
    expect(read(text)).toBeInstanceOf(Clarification);
  });

  it.each([
    '明天北京到上海的票多少钱',
    '明天北京到上海还有票吗',
    '先别订明天北京到上海的票',
    '退掉明天北京到上海的票',
    '订明天北京到上海的来回票',
    '订两张明天北京到上海的票',
    '订明天下午三点北京到上海的票',
    'How much is a train from Beijing to Shanghai tomorrow?',
    "Don't book Beijing to Shanghai tomorrow",
    'Book 2 tickets from Beijing to Shanghai tomorrow',
    'Book a train for 2 from Beijing to Shanghai tomorrow',
    'a return ticket from Beijing to Shanghai tomorrow',
    'Remind me to book a train from Beijing to Shanghai tomorrow',
    'I am thinking about a train from Beijing to Shanghai tomorrow',
    'I am going from Beijing to Shanghai by train tomorrow',
    'Book Beijing to Shanghai tomorrow for my mother and father',
    'Book Beijing to Shanghai tomorrow after lunch',
    'Book a child ticket from Beijing to Shanghai tomorrow',
    'Book a business seat from Beijing to Shanghai tomorrow',
    'Book Beijing to Shanghai tomorrow, unless it rains',
    '订明天北京到上海的票，给我妈也订一张',
    '我明天坐火车从北京到上海',
    'Book Beijing to Shanghai tomorrow for my mate',
    'How are you going from Beijing to Shanghai tomorrow?',
    '明天坐火车从北京到上海麻烦吗',
    'Book G7 from Beijing to Shanghai tomorrow',
    'Thanks for booking Beijing to Shanghai tomorrow',
    'Thank you so much for the ticket from Beijing to Shanghai tomorrow',
    'Sorry for booking Beijing to Shanghai tomorrow',
    'My ticket from Beijing to Shanghai tomorrow',
    '谢谢你帮我订明天北京到上海的票',
  ])('wants a confirmation for %s', (text) => {
    expect(read(text)).toEqual({ ...journey, ...(text.includes('下午') && { time: 'afternoon' }), confirm: true });
  });

  it('tells what is not a train from a journey that it cannot book, by the code', () => {
    expect(() => read('Book a hotel')).toThrow(expect.objectContaining({ details: { code: 'out_of_scope' } }));
  });

  it.each(['算了', 'never mind', '订明天北京到上海的机票', 'Book a hotel in Shanghai', 'a plane ticket from Beijing'])(
    'books nothing for %s',
    (text) => {
      expect(() => read(text, { to: 'Wuhan' })).toThrow(TaskRejection);
    },
  );
});
