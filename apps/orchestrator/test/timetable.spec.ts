import { expect, it } from 'vitest';
import { Timetable } from '../src/schedules/timetable.js';

function times(cron, zone, from, count) {
  const timetable = new Timetable(cron, zone);
  let time = new Date(`2027-${from}Z`);
  return Array.from({ length: count }, () => (time = timetable.after(time)).toISOString().slice(5, 16)).join(' ');
}

it.each([
  [
    'a time that the clock skips',
    '30 2 * * *',
    'America/New_York',
    '03-13T00:00',
    '03-13T07:30 03-14T07:30 03-15T06:30',
  ],
  [
    'a time that the clock repeats',
    '30 1 * * *',
    'America/New_York',
    '11-06T00:00',
    '11-06T05:30 11-07T05:30 11-08T06:30',
  ],
  ['that time, asked from the repeated hour', '30 1 * * *', 'America/New_York', '11-07T06:10', '11-08T06:30'],
  ['a skipped time in Europe', '30 2 * * *', 'Europe/Berlin', '03-27T00:00', '03-27T01:30 03-28T01:30 03-29T00:30'],
  [
    'each of several skipped times',
    '*/20 2 * * *',
    'Europe/Paris',
    '03-27T12:00',
    '03-28T01:00 03-28T01:20 03-28T01:40 03-29T00:00',
  ],
  [
    'each of them, west of UTC',
    '0,30 2,4 * * *',
    'America/New_York',
    '03-14T00:00',
    '03-14T07:00 03-14T07:30 03-14T08:00 03-14T08:30 03-15T06:00',
  ],
  ['each of them, at UTC', '0,30 1 * * *', 'Europe/London', '03-28T00:00', '03-28T01:00 03-28T01:30 03-29T00:00'],
  ['a skipped midnight', '0 0 * * *', 'America/Santiago', '09-04T00:00', '09-04T04:00 09-05T04:00 09-06T03:00'],
  [
    'every half hour, forward',
    '*/30 * * * *',
    'America/New_York',
    '03-14T06:10',
    '03-14T06:30 03-14T07:00 03-14T07:30',
  ],
  [
    'every half hour, back',
    '*/30 * * * *',
    'America/New_York',
    '11-07T05:10',
    '11-07T05:30 11-07T06:00 11-07T06:30 11-07T07:00',
  ],
  [
    'every half hour, back in Europe',
    '*/30 * * * *',
    'Europe/Berlin',
    '10-30T23:40',
    '10-31T00:00 10-31T00:30 10-31T01:00 10-31T01:30 10-31T02:00',
  ],
])('gives %s once', (_, cron, zone, from, expected) => {
  expect(times(cron, zone, from, expected.split(' ').length)).toBe(expected);
});

it('gives a daily time once on every day of a year, in zones on both sides of UTC', () => {
  for (const zone of ['America/New_York', 'Europe/Berlin', 'Australia/Sydney', 'Australia/Lord_Howe']) {
    for (const cron of ['30 1 * * *', '15 2 * * *']) {
      const dayOf = new Intl.DateTimeFormat('en', { timeZone: zone });
      const days = times(cron, zone, '01-02T12:00', 360)
        .split(' ')
        .map((time) => Date.parse(`${dayOf.format(new Date(`2027-${time}Z`))} UTC`));
      expect(new Set(days.slice(1).map((day, index) => day - days[index]))).toEqual(new Set([86_400_000]));
    }
  }
});

it('finds the last of a month of missed seconds', () => {
  const last = new Timetable('*/7 * * * * *', 'UTC').lastUntil(
    new Date('2027-01-01T00:00Z'),
    new Date('2027-02-01T00:00:20Z'),
  );
  expect(last.toISOString()).toBe('2027-02-01T00:00:14.000Z');
});
