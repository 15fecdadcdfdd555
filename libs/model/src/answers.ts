import { z } from 'zod';
import { ModelError } from './model-error.js';

const THINK = '<think>';
const END_THINK = '</think>';

/** Some servers leave a reasoning model's thoughts at the head of its answer. */
export function withoutThinking(text: string): string {
  const answer = text.trim();
  if (!answer.startsWith(THINK)) return answer;
  const end = answer.indexOf(END_THINK);
  return end < 0 ? '' : answer.slice(end + END_THINK.length).trim();
}

export async function* streamWithoutThinking(pieces: AsyncIterable<string>): AsyncIterable<string> {
  let held = '';
  let phase: 'opening' | 'thinking' | 'answering' = 'opening';
  for await (const piece of pieces) {
    held += piece;
    if (phase === 'opening' && held.trimStart().startsWith(THINK)) phase = 'thinking';
    if (phase === 'thinking') {
      const end = held.indexOf(END_THINK);
      held = end < 0 ? held.slice(-END_THINK.length) : held.slice(end + END_THINK.length);
      if (end < 0) continue;
      phase = 'opening';
    }
    if (phase === 'opening') {
      held = held.trimStart();
      if (THINK.startsWith(held)) continue;
      phase = 'answering';
    }
    yield held;
    held = '';
  }
  if (phase !== 'answering') throw new ModelError('The model gave an empty answer');
}

/** An answer counts only if the model ended it. */
export function assertFinished(reason: string | null | undefined): void {
  if (!reason) throw new ModelError("The model's answer broke off");
  if (reason === 'length') throw new ModelError("The model's answer was cut off at its token limit");
  if (reason === 'content_filter') throw new ModelError("The model's answer was withheld by a content filter");
}

/** The JSON object in an answer, which models like to wrap in a code fence or a sentence. */
export function objectIn(answer: string): unknown {
  try {
    return JSON.parse(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1));
  } catch (cause) {
    throw new ModelError('The model did not answer with a JSON object', { cause });
  }
}

export type JsonSchema = Record<string, unknown>;

export function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return described;
}
