import type { Language } from 'rookery';

/** A calendar day, as YYYY-MM-DD. Days compare as strings. */
export type Day = string;

const DAY_MS = 86_400_000;

export const dayIn = (timeZone: string, moment: Date): Day => moment.toLocaleDateString('en-CA', { timeZone });

/** As HH:MM:SS. */
export const timeIn = (timeZone: string, moment: Date): string => moment.toLocaleTimeString('en-GB', { timeZone });

export const addDays = (day: Day, count: number): Day =>
  new Date(Date.parse(day) + count * DAY_MS).toISOString().slice(0, 10);

/** From 1 for Monday to 7 for Sunday. */
export const weekdayOf = (day: Day): number => new Date(day).getUTCDay() || 7;

/** Undefined for a day that does not exist, such as 30 February. */
export function dayFrom(year: number, month: number, date: number): Day | undefined {
  const moment = new Date(Date.UTC(year, month - 1, date));
  const exists = moment.getUTCFullYear() === year && moment.getUTCMonth() === month - 1 && moment.getUTCDate() === date;
  return exists ? moment.toISOString().slice(0, 10) : undefined;
}

/** With its weekday, which is how people notice a wrong date. */
export function describeDay(day: Day, language: Language): string {
  const weekday = new Date(day).toLocaleDateString(language, { weekday: 'short', timeZone: 'UTC' });
  return language === 'zh' ? `${day}（${weekday}）` : `${weekday} ${day}`;
}
