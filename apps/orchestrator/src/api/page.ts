import { z } from 'zod';
import type { Page } from '#api';

/** A form sends the fields that were left empty too. */
export const blankless = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional();

/** A bound of a list in time. A date means its start, in UTC. */
export const moment = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    'expected a date, or a time with its zone, such as 2030-01-31T09:00:00Z (send + as %2B)',
  )
  .transform((text) => new Date(text));

/** The query parameters of a list whose cursor is the key of the last item seen. */
export function paging<Cursor extends z.ZodType>(cursor: Cursor) {
  return {
    limit: z.coerce.number().int().min(1).max(500).default(50).describe('Items per page.'),
    cursor: cursor.optional().describe('The `nextCursor` of the page before.'),
  };
}

/** Read one row more than `limit`: it tells whether there is a next page. */
export function pageOf<Item>(rows: readonly Item[], limit: number, cursorOf: (item: Item) => string): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: rows.length > limit && last !== undefined ? cursorOf(last) : null };
}

export const searchText = z
  .string()
  .max(1024)
  .regex(/^[^\0]*$/, 'holds U+0000');

/** The cursor of a list that is in order of update. */
export const updateCursor = z
  .string()
  .regex(/^\d{1,14}_[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/, 'is not a cursor of this list')
  .transform((text) => ({ updatedAt: new Date(Number.parseInt(text)), id: text.slice(-36) }));

export const updateCursorOf = ({ updatedAt, id }: { updatedAt: Date; id: string }) => `${updatedAt.getTime()}_${id}`;
