import { type AuditEntry, auditEntrySchema } from '#api';

export interface ExportFormat {
  mediaType: string;
  header: string;
  line(entry: AuditEntry): string;
}

const COLUMNS = auditEntrySchema.keyof().options;

export const EXPORT_FORMATS = {
  jsonl: { mediaType: 'application/jsonl; charset=utf-8', header: '', line: (entry) => `${JSON.stringify(entry)}\n` },
  csv: {
    mediaType: 'text/csv; charset=utf-8',
    // Without the byte order mark, a spreadsheet may read UTF-8 as its local encoding.
    header: `\uFEFF${COLUMNS.join(',')}\r\n`,
    line: (entry) => `${COLUMNS.map((column) => csvField(textOf(entry[column]))).join(',')}\r\n`,
  },
} satisfies Record<string, ExportFormat>;

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.join(' ');
  return typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);
}

/** RFC 4180. A user chooses their own name, and a spreadsheet would run one that starts like a formula. */
function csvField(text: string): string {
  const inert = /^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
