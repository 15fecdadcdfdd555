import { Clarification } from 'rookery';
import { describe, expect, it } from 'vitest';
import { readDay } from '../src/read-day.js';

// Wednesday 10 March in Shanghai, and still Tuesday in New York.
const now = new Date('2027-03-09T18:00:00Z');
const read = (text: string, timeZone = 'Asia/Shanghai') => readDay(text, { now, timeZone, language: 'en' });

describe('readDay', () => {
  it.each([
    ['2027-03-10', ['today', 'tonight', '今晚', 'this Wednesday', '这周三']],
    ['2027-03-11', ['Tomorrow', '明天', '明早', 'tomorrow, Thursday', '明天（周四）', '11号', 'the 11th']],
    [
      '2027-03-12',
      [
        'the day after tomorrow',
        '后天',
        'on Friday',
        '查一下周五',
        '星期五三点',
        'in two days',
        '两天后',
        'Fri 12 March',
      ],
    ],
    ['2027-03-13', ['大后天', '周六两张', '礼拜六', '3 days from now', '13/3', '3/13', '3.13号']],
    [
      '2027-03-15',
      ['next Monday', '下周一', '下个星期一', 'Monday next week', '三月十五日', 'March 15th', '３月１５号'],
    ],
    [
      '2027-03-21',
      [
        '下周日',
        'the twenty-first of March',
        '二〇二七年三月二十一日',
        '2027/3/21',
        '20270321',
        'Mar. 21, 2027',
        '21MAR',
        '21-Mar-2027',
        '2027 March 21',
        '2027年的3月21日',
      ],
    ],
    ['2027-03-24', ['下下周三', 'in 2 weeks']],
    ['2027-04-05', ['下个月5号', '查一下下个月5号', 'the 5th of next month', '5号', '5 April at 3pm']],
    ['2027-03-09', ['yesterday', '昨天', '本周二', 'March 9', 'last Tuesday']],
    ['2027-02-24', ['two weeks ago', '两周前天气']],
    ['2028-01-01', ['1 January', '元旦', '明年1月1日']],
  ])('reads %s', (day, texts) => {
    expect(texts.map((text) => [text, read(text)])).toEqual(texts.map((text) => [text, day]));
  });

  it('reads tomorrow in the given time zone', () => {
    expect(read('tomorrow', 'America/New_York')).toBe('2027-03-10');
  });

  it.each([
    'next Friday',
    'Wednesday',
    '4/5',
    '04/05/2027',
    '2027-02-30',
    '2月30日',
    'next week',
    '下个月',
    'this weekend',
    'today or tomorrow',
    '不是明天，是后天',
    'Monday 12 March',
    '3月12到15号',
    'March 12-15',
    'March 12 or 13',
    'a week from Friday',
    'two days after tomorrow',
    '春节',
    '农历3月15日',
    '下周天气',
    '明天以后',
    'the Friday after next',
    'the first Monday of April',
    'a year from today',
    'the Friday after the election',
    'Whit Monday',
    '婚礼后的周五',
    '婚礼那个周六',
    'tomorrow week',
    'not tomorrow',
    'in 2028 on March 25',
    '0027-03-21',
    '正月十五号',
    '明后天',
  ])('asks about %s', (text) => {
    expect(read(text)).toBeInstanceOf(Clarification);
  });

  it.each([
    'may I have the first train',
    'is the sun out in 三亚',
    '一日游',
    '昆明天气',
    '目前天气',
    'a month-old monitor',
    '订一张票',
    'below 5.5 degrees',
  ])('finds no day in %s', (text) => {
    expect(read(text)).toBeUndefined();
  });
});
