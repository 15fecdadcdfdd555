export { addDays, dayIn, describeDay, timeIn } from './day.js';
export { type Duration, findDurations } from './durations.js';
export { dayOf, readDay, withoutDays } from './read-day.js';
export { speaksOfTime } from './time-words.js';
