import type { Content } from '#agent';
import { asText } from '../workflows/expressions/template.js';

/** A result as people read it: its text, else its data, else the names of its files. */
export function wordsOf(result: Content): string {
  if (result.text) return result.text;
  if (result.data !== undefined) return asText(result.data);
  return result.files.flatMap((file) => file.filename ?? file.url ?? []).join('\n');
}

export const joinAnswers = (answers: string[]) => answers.filter(Boolean).join('\n\n');
