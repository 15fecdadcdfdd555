import ms, { type StringValue } from 'ms';

/** Milliseconds, or a number with a unit: `500ms`, `30s`, `2h`, `3d`. */
export type Duration = number | string;

const LONGEST_MS = ms('100y');

/** @throws RangeError for a duration that is negative or unreadable, or that is text with no unit. */
export function millisecondsOf(duration: Duration): number {
  const value = typeof duration === 'number' ? duration : /[a-z]$/i.test(duration) ? ms(duration as StringValue) : NaN;
  if (value >= 0 && value <= LONGEST_MS) return value;
  throw new RangeError(`Expected a duration such as 500ms, 30s or 3d, but got ${JSON.stringify(duration)}`);
}
