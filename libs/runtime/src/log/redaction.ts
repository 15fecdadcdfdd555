import type { TaskRecord } from './task-record.js';

/** Takes the secrets of the task's callbacks out of a log line or a view. An HTTP client's error often quotes its request. */
export function redacted({ replayEntries }: TaskRecord, line: string): string {
  const tokens = replayEntries.flatMap((entry) => (entry.type === 'wait' && entry.token) || []);
  return tokens.reduce((text, token) => text.replaceAll(token, '[secret]'), line);
}
