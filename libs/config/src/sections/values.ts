import ms, { type StringValue } from 'ms';
import { z } from 'zod';

/** Milliseconds, written with a unit: `500ms`, `10s`, `5m`, `30d`. */
export const duration = z
  .string()
  .regex(/^\d+(\.\d+)?\s*[a-z]+$/i, 'expected a duration with a unit, such as 500ms, 10s, 5m or 30d')
  .transform((text) => ms(text as StringValue) as number | undefined)
  .pipe(z.number('expected one of the units ms, s, m, h, d, w and y').positive());

const SIZE = /^(\d+(?:\.\d+)?)\s*([KMGT])(i?)B?$/i;

/** Bytes, written with a unit: `512MiB`, `1Gi`, `2GB`. */
export const byteSize = z
  .string()
  .regex(SIZE, 'expected a size with a unit, such as 512MiB or 1GiB')
  .transform((text) => {
    const [, number, unit = '', binary] = SIZE.exec(text)!;
    return Math.floor(Number(number) * (binary ? 1024 : 1000) ** ('KMGT'.indexOf(unit.toUpperCase()) + 1));
  })
  .pipe(z.number().positive());

export const count = z.coerce.number<string>('expected a whole number').int().positive();

export const port = z.coerce.number<string>('expected a port number').int().min(0).max(65_535);

export const flag = z.stringbool('expected true or false');

/** Without its trailing slash, so that paths can be appended. */
export const httpUrl = z
  .url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' })
  .transform((url) => url.replace(/\/+$/, ''));

/** Entries separated by commas or spaces. */
export const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));

export const json = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue('expected JSON');
    return z.NEVER;
  }
});
