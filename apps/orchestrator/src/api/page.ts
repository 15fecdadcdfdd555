import { z } from 'zod';

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export function pageSchema<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    nextCursor: z.string().nullable().describe('Pass it as `cursor` for the next page. Null on the last.'),
  });
}

/** A form sends the fields that were left empty too. */
export const blankless = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional();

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
