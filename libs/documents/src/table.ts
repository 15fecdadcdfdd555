import { type CsvError, parse } from 'csv-parse/sync';
import type { Section } from './markdown.js';
import { MAX_PASSAGES } from './passage.js';
import { tooManyPassages, Unreadable } from './unreadable.js';

const SAMPLE_ROWS = 1000;
/** A column's name is repeated in every row. */
const MAX_NAME_LENGTH = 100;

const filled = (row: string[]) => row.filter(Boolean).length;

/** Each row of a CSV file, with its cells named after their columns. Titles above the header are left out. */
export function rowsOf(text: string): Section[] {
  const samples = [',', ';', '\t'].map((delimiter) => tableOf(text, delimiter, SAMPLE_ROWS));
  const { delimiter } = samples.reduce((best, table) => (table.cells > best.cells ? table : best));
  const { rows, width, broken } = tableOf(text, delimiter, MAX_PASSAGES + 1);
  if (rows.length > MAX_PASSAGES) throw tooManyPassages();
  if (broken) throw new Unreadable(`its quotes do not pair up by line ${String(broken.lines)}`);
  // A column of row labels often has no name.
  const isHeader = (row: string[]) => filled(row) >= width || (width > 2 && !row[0] && filled(row) === width - 1);
  const start = width > 1 ? rows.findIndex(isHeader) : -1;
  const header = (rows[start] ?? []).map((name) => name.slice(0, MAX_NAME_LENGTH));
  return rows.flatMap((row, index) => {
    const cells = row.flatMap((cell, column) => (cell ? [header[column] ? `${header[column]}: ${cell}` : cell] : []));
    if (index <= start || cells.length === 0) return [];
    return { name: `row ${index + 1}`, about: [], text: cells.join('\n') };
  });
}

/** The right delimiter gives most rows the same width, so the table that it makes has the most cells. */
function tableOf(text: string, delimiter: string, maxRows: number) {
  let broken: CsvError | undefined;
  const rows: string[][] = parse(text, {
    delimiter,
    to: maxRows,
    trim: true,
    relax_quotes: true,
    relax_column_count: true,
    skip_records_with_error: true,
    on_skip: (error) => void (broken = error),
  });
  const cellsByWidth = new Map<number, number>();
  for (const width of rows.map(filled)) if (width > 1) cellsByWidth.set(width, (cellsByWidth.get(width) ?? 0) + width);
  const [width = 1, cells = 0] = [...cellsByWidth].sort((a, b) => b[1] - a[1])[0] ?? [];
  return { delimiter, rows, width, cells, broken };
}
