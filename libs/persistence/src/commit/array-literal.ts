export type Row = (string | number | boolean | null | undefined)[];

const ESCAPED = /["\\]/g;

/** Rows as a two-dimensional array. The driver's own conversion made an eighth of all that a short task allocates. */
export function arrayLiteral(rows: Row[]): string {
  return rows.length === 0 ? '{}' : `{{${rows.map((row) => row.map(element).join()).join('},{')}}}`;
}

function element(value: Row[number]): string | number | boolean {
  if (typeof value !== 'string') return value ?? 'NULL';
  return `"${value.includes('"') || value.includes('\\') ? value.replace(ESCAPED, '\\$&') : value}"`;
}
