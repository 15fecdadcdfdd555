import { parse } from 'csv-parse/sync';
import { savedText } from '#config';
import { EXIT, Failure } from '../failure.js';
import { readGivenFile } from '../options.js';

export interface LabelledRequest {
  line: number;
  text: string;
  /** `skill` or `agent/skill`. Null when nothing should fit. */
  skill: string | null;
}

type Row = [line: number, fields: unknown];

/** Reads JSONL or CSV, whichever the content is. Any mistake ends the command, and names its line. */
export async function readLabelledRequests(file: string): Promise<LabelledRequest[]> {
  const bytes = await readGivenFile(file);
  try {
    const content = decode(bytes).replace(/\r\n?/g, '\n');
    const requests = (content.trimStart().startsWith('{') ? jsonRows(content) : csvRows(content)).map(requestOf);
    if (requests.length === 0) throw new Error('there are no requests');
    return requests;
  } catch (error) {
    throw new Failure(`${file}: ${(error as Error).message}`, EXIT.usage);
  }
}

function decode(bytes: Uint8Array): string {
  try {
    return savedText(bytes, { fatal: true });
  } catch {
    throw new Error('it is not Unicode text; save it as UTF-8');
  }
}

function jsonRows(content: string): Row[] {
  return content.split('\n').flatMap((line, at): Row[] => {
    try {
      return line.trim() ? [[at + 1, JSON.parse(line)]] : [];
    } catch (error) {
      throw new Error(`line ${at + 1} is not one JSON object (${(error as Error).message})`, { cause: error });
    }
  });
}

function csvRows(content: string): Row[] {
  // Excel may put `sep=;` above the header. The line stays, empty, so that the others keep their numbers.
  const table = content.replace(/^sep=.$/m, '');
  const delimiter = /[,;\t|]/.exec(table)?.[0] ?? ',';
  return parse<Row, Record<string, string>>(table, {
    delimiter,
    trim: true,
    relax_quotes: true,
    relax_column_count_less: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    columns: columnsOf,
    on_record: (fields, { lines }) => [lines, { skill: null, ...fields }],
  });
}

function columnsOf(header: string[]): string[] {
  const names = header.map((name) => name.trim().toLowerCase());
  const once = (wanted: string) => names.filter((name) => name === wanted).length === 1;
  if (once('text') && once('skill')) return names;
  throw new Error(
    'expected JSON objects, one a line, or a CSV whose first row names the columns text and skill once each',
  );
}

function requestOf([line, fields]: Row): LabelledRequest {
  const { text, skill } = (fields ?? {}) as Record<string, unknown>;
  if (typeof text !== 'string' || !text.trim()) throw new Error(`line ${line} has no text`);
  if (skill !== null && typeof skill !== 'string') throw new Error(`line ${line} needs a skill, or null if none fits`);
  return { line, text, skill: skill?.trim() || null };
}
