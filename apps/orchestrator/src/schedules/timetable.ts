import { Cron } from 'croner';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/**
 * The times of a cron expression in a time zone. Across a change of the clock, a time of day comes once: one that is
 * skipped comes an hour later, and one that is repeated comes the first time. An expression for every hour follows
 * elapsed time.
 */
export class Timetable {
  private readonly cron: Cron;
  private readonly isHourly: boolean;
  private readonly zone: Intl.DateTimeFormat;

  /** @throws for an expression that cannot be read. */
  constructor(
    private readonly expression: string,
    timezone: string,
  ) {
    const fields = expression.split(/\s+/);
    // Croner would read a text with a colon as one date.
    if (!expression.startsWith('@') && (fields.length < 5 || fields.length > 6 || expression.includes(':'))) {
      throw new RangeError('expected five fields, or six with the seconds first');
    }
    this.cron = new Cron(expression, { timezone });
    this.zone = new Intl.DateTimeFormat('en', { timeZone: timezone, timeZoneName: 'longOffset' });
    this.isHourly = expression === '@hourly' || fields.at(-4) === '*';
  }

  /** The first time after `time`, if there is any. */
  after(time: Date): Date | undefined {
    const next = this.byClockAfter(time);
    if (!this.isHourly) {
      const skipped = this.skippedAfter(time);
      return skipped && !(next && next < skipped) ? skipped : next;
    }
    // Croner passes over the second turn of an hour that the clock repeats.
    const hourEarlier = this.byClockAfter(new Date(time.getTime() - HOUR_MS));
    const repeated = hourEarlier && new Date(hourEarlier.getTime() + HOUR_MS);
    return repeated && next && repeated < next && this.cron.match(repeated) ? repeated : next;
  }

  /** The last time from `first`, which is one of the times, up to `limit`. */
  lastUntil(first: Date, limit: Date): Date {
    // Looking back in widening spans is quick, however many times have passed.
    for (let spanMs = 1000; ; spanMs *= 2) {
      const from = limit.getTime() - spanMs;
      let last = from > first.getTime() ? undefined : first;
      for (let time = this.after(last ?? new Date(from)); time && time <= limit; time = this.after(time)) last = time;
      if (last) return last;
    }
  }

  /** Just after the clock has jumped forward, Croner no longer sees the skipped times that are still to come. */
  private skippedAfter(time: Date): Date | undefined {
    const offsetBefore = this.offsetAt(time.getTime() - HOUR_MS);
    const jumpMs = this.offsetAt(time.getTime()) - offsetBefore;
    if (jumpMs <= 0) return undefined;
    const next = new Cron(this.expression, { utcOffset: offsetBefore / MINUTE_MS }).nextRun(time);
    return next && this.offsetAt(next.getTime() - jumpMs) === offsetBefore ? next : undefined;
  }

  /** How many milliseconds the zone's clock is ahead of UTC. */
  private offsetAt(time: number): number {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(this.zone.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
  }

  /** Within a repeated hour, Croner starts from that hour's first turn, which is in the past. */
  private byClockAfter(time: Date): Date | undefined {
    let next = this.cron.nextRun(time);
    while (next && next <= time) next = this.cron.nextRun(next);
    return next ?? undefined;
  }
}
