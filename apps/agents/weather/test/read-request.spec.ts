import { Clarification, type Content, reply } from 'rookery';
import { describe, expect, it } from 'vitest';
import { readRequest } from '../src/read-request.js';

const now = new Date('2027-03-10T04:00:00Z');
const read = (text: string, previous?: Content) =>
  readRequest(text, {
    known: {},
    missing: [],
    answering: false,
    language: 'en',
    now,
    timeZone: 'Asia/Shanghai',
    previous,
  });

describe('reading a request for weather', () => {
  it.each<[string, string | undefined, string?]>([
    ['上海出差天气怎么样', 'Shanghai'],
    ['我明天从北京去上海出差，帮我订票并查一下当地天气', 'Shanghai', '2027-03-11'],
    ['订明天北京到上海的票，再查一下后天广州的天气', 'Guangzhou', '2027-03-12'],
    ['订明天北京到上海的票，顺便看看出发地天气', 'Beijing', '2027-03-11'],
    ['南京市周五会下雨吗', 'Nanjing', '2027-03-12'],
    ['上海南京路冷不冷', 'Shanghai'],
    ['帮我查一下景德镇明天的天气', '景德镇', '2027-03-11'],
    ['火星天气怎么样', '火星'],
    ["What's Wuhan's weather like tomorrow?", 'Wuhan', '2027-03-11'],
    ['Book a train from Beijing to Shanghai tomorrow and check the weather there', 'Shanghai', '2027-03-11'],
    ['I am going to Wuhan on Friday. Is it going to rain?', 'Wuhan', '2027-03-12'],
    ['I am going to Wuhan on Friday, what is the weather in general?', 'Wuhan', '2027-03-12'],
    ['weather in São Paulo on March 12, 2027', 'São Paulo', '2027-03-12'],
    ['Atlantis weather', 'Atlantis'],
    ['广东深圳天气怎么样', 'Shenzhen'],
    ['浙江杭州的天气', 'Hangzhou'],
    ['杭州西湖天气如何', 'Hangzhou'],
    ['上海浦东天气', 'Shanghai'],
    ['北京天安门那边冷不冷', 'Beijing'],
    ['Weather in Guangzhou, Guangdong', 'Guangzhou'],
    ['Weather in Pudong, Shanghai', 'Shanghai'],
    ['Weather in Portland, Oregon', 'Portland, Oregon'],
    ['weather in Paris, Texas tomorrow', 'Paris, Texas', '2027-03-11'],
    ['weather in Paris, thanks', 'Paris'],
    ['weather in Beijing, Texas', 'Beijing, Texas'],
    ['weather in Wuhan, Guangdong tomorrow', 'Wuhan, Guangdong', '2027-03-11'],
    ['Is it raining in Peking, Illinois?', 'Beijing, Illinois'],
    ['weather in Shanghai, West Virginia', 'Shanghai, West Virginia'],

    ['weather in Beijing asap', 'Beijing'],
    ['杭州 西湖 天气', 'Hangzhou'],
    ['weather in Beijing, China', 'Beijing'],
    ['weather in Beijing China', 'Beijing'],
    ['weather in Wuhan, Hubei Province, China', 'Wuhan'],
    ['weather in Shanghai, Pudong', 'Shanghai'],
    ['weather in Hangzhou, West Lake', 'Hangzhou'],
    ['weather in Beijing, in Celsius please', 'Beijing'],
    ['weather in Beijing, highs and lows', 'Beijing'],
    ['Is it raining at the Summer Palace in Beijing?', 'Beijing'],
    ["I am in Beijing, what's the weather in Yunnan?", 'Yunnan'],
    ['sine of 0.5 and the weather in Chengdu', 'Chengdu'],
    ['weather in Chengdu and cos(0.5)', 'Chengdu'],
    ['成都天气怎么样，再算一下 3.5 + 2', 'Chengdu'],
    ['Is it a sunny day in Wuhan?', 'Wuhan'],
    ["What's the weather like?", undefined],
    ['今天天气怎么样', undefined, '2027-03-10'],
  ])('%s', (text, location, date) => {
    expect(read(text)).toEqual({ location, date });
  });

  it.each<[string, string, string?]>([
    ['那广州呢', 'Guangzhou', '2027-03-11'],
    ['那后天呢', 'Shanghai', '2027-03-12'],
    ['那火星呢', '火星', '2027-03-11'],
    ['and in Wuhan?', 'Wuhan', '2027-03-11'],
    ['what about Friday?', 'Shanghai', '2027-03-12'],
    ['北京天气怎么样', 'Beijing'],
  ])('follows up with %s', (text, location, date) => {
    expect(read(text, reply('', { location: 'Shanghai', date: '2027-03-11' }))).toEqual({ location, date });
  });

  it.each([
    '北京和上海的天气',
    'weather in Wuhan next week',
    'weather in Wuhan on Fridya',
    'weather in Wuhan tomorrwo',
    'weather in Wuhan in 48 hours',
    "weather in Wuhan on Valentine's day",
    'weather in Wuhan on the fifth',
    '5 day forecast for Wuhan',
    'I am in Wuhan in summer, is it hot?',
    '北京48小时后天气',
    '北京半个月后天气',
    '北京情人节天气',
    '北京五一天气',
    'weather in Wuhan on Whitsun',
    'Wuhan weather Diwali',
    'Wuhan weather 0312',
    'weather in Wuhan the day after the election',
    'weather in Wuhan on the day of the meeting',
    'At Candlemas, will it snow in Harbin?',
    'I go to Wuhan on Friday, what is the weather the day after?',
    'Book a train to Wuhan for Whitsun and check the weather there',
    '北京冬至天气',
    '北京庙会天气',
    '上海车展的气温',
    '武汉马拉松会下雨吗',
    '高考那天北京会下雨吗',
    'weather in Wuhan for my graduation',
    'weather in Wuhan at the family reunion',
    'weather in Wuhan during the marathon',
    'weather in Wuhan this Pongal',
    'Wuhan weather Pongal',
    'weather in Wuhan, Whitsun',
    'Whitsun weather in Wuhan',
    'will it rain in Wuhan when the games open',
    '北京立秋热不热',
    '比赛期间北京天气',
    '我到北京的时候冷不冷',
    '考试前北京会下雨吗',
    '北京泼水节天气',
    '婚礼当天北京天气',
  ])('asks about %s', (text) => {
    expect(read(text)).toBeInstanceOf(Clarification);
  });

  it.each([
    '那情人节呢',
    '那立秋呢',
    'what about Whitsun?',
    'and on the day after?',
    'what is the weather there on Whitsun?',
  ])('keeps the place but not the day for %s', (text) => {
    const asked = read(text, reply('', { location: 'Shanghai', date: '2027-03-11' }));
    expect(asked).toBeInstanceOf(Clarification);
    expect(asked).toMatchObject({ understood: { location: 'Shanghai' } });
  });

  it.each([
    'Hi, could you please tell me what the weather is like in Wuhan at the moment? Thanks in advance!',
    'Should I wear a coat in Wuhan?',
    'Will it be chilly, warm or windy in Wuhan?',
    'Will it be above 30 degrees in Wuhan at 3pm?',
    "I'm taking the kids to Wuhan, do we need umbrellas?",
    'Check the weather at my destination, Wuhan',
    '去武汉该穿什么衣服，要加外套吗',
    '你好，麻烦帮我查下武汉现在的气温，谢谢',
    '武汉下午三点风大不大',
    '我打算去武汉，想了解一下天气',
    "What's the weather in Wuhan at present?",
    'Weather in Wuhan, cheers',
    'Sorry to bother you, is it raining in Wuhan?',
    'When you get a chance, check the weather in Wuhan',
    'Is the weather in Wuhan good for a barbecue?',
    'Is it warm enough in Wuhan for rowing?',
    'My knees ache, is it damp in Wuhan?',
    '不好意思打扰一下，武汉目前天气如何',
  ])('leaves the day to its default in %s', (text) => {
    expect(read(text)).toEqual({ location: 'Wuhan', date: undefined });
  });

  it('refuses a text past the limit, whose end it would not read', () => {
    expect(() => read(`weather in Wuhan${' '.repeat(2000)}tomorrow`)).toThrow('2000 characters');
  });
});
