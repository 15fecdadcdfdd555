import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';

/** Agents' text must not drive the terminal: no escape sequences, no rewritten lines, no reordered text. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** A result, on stdout. */
export function print(text: string): void {
  console.log(printable(text));
}

/** A remark for the person, on stderr, so that a script reads only the result. */
export function remark(text: string): void {
  console.error(printable(text));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** Prints what a command did, as JSON or in words. */
export function printResult(result: unknown, words: string, { json }: { json?: boolean }): void {
  if (json) printJson(result);
  else print(words);
}

export type Cell = string | number | boolean | null | undefined;

/** Prints `items` as JSON, or as a table with a column for each field that `rowOf` gives. */
export function printList<Item>(
  items: readonly Item[],
  rowOf: (item: Item) => Record<string, Cell>,
  { json, empty = 'There are none.' }: { json?: boolean; empty?: string },
): void {
  if (json) return printJson(items);
  if (items.length === 0) return remark(empty);
  const rows = items.map(rowOf);
  print(table([Object.keys(rows[0]!).map((heading) => heading.toUpperCase()), ...rows.map(Object.values<Cell>)]));
}

export function table(rows: readonly (readonly Cell[])[]): string {
  const texts = rows.map((row) => row.map((cell) => printable(String(cell ?? '-')).replace(/\s+/g, ' ')));
  const widths: number[] = [];
  for (const row of texts) row.forEach((text, at) => (widths[at] = Math.max(widths[at] ?? 0, stringWidth(text))));
  const pad = (text: string, at: number) => text + ' '.repeat((widths[at] ?? 0) - stringWidth(text));
  return texts.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
