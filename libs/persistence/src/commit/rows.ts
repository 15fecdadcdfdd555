export type Row = (string | number | boolean | null | undefined)[];

const ESCAPED = /["\\]/g;

/**
 * Rows of one kind, as the arguments of a database function. The driver's own conversion of arrays made an eighth of
 * all that a short task allocates.
 */
export class Rows {
  private literals = '';
  private texts = '';

  /** The rows as a two-dimensional array. */
  get array(): string {
    return `{${this.literals}}`;
  }

  /** The rows' texts, one to a line. */
  get lines(): string {
    return this.texts;
  }

  /** `text` goes beside the row, which spares escaping it. It holds no line break. */
  add(row: Row, text = ''): void {
    const literal = `{${row.map(element).join()}}`;
    this.texts = this.literals ? `${this.texts}\n${text}` : text;
    this.literals = this.literals ? `${this.literals},${literal}` : literal;
  }
}

function element(value: Row[number]): string {
  if (typeof value !== 'string') return String(value ?? 'NULL');
  return `"${value.includes('"') || value.includes('\\') ? value.replace(ESCAPED, '\\$&') : value}"`;
}
