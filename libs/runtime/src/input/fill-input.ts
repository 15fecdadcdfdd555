import type { z } from 'zod';
import type { Answer } from '#agent';
import { fromJson } from '#protocol';

export type Fields = Record<string, unknown>;

type Said = Pick<Answer, 'text' | 'data' | 'receivedAt'> & Partial<Pick<Answer, 'files'>>;

/** How far the filling has come. */
export interface Progress {
  known: Fields;
  /** The required fields that are not known. */
  missing: string[];
  /** How many questions have been answered. */
  round: number;
  receivedAt: Date;
  files?: Answer['files'];
}

/** An input to fill, with its owner's ways of reading words and of asking. Skills and workflows each have one. */
export interface InputForm {
  schema: z.ZodObject;
  /** Whether a message that has files and no words is read too. */
  readsFiles?: boolean;
  /** Gives all the fields as they stand after these words, and a question if the words are ambiguous. */
  read(text: string, progress: Progress, data?: Fields): Promise<{ fields: Fields; clarification?: string }>;
  /** `mistakes` are the values that were given and refused. */
  ask(progress: Progress, mistakes: z.core.$ZodIssue[], clarification?: string): Promise<Said>;
  /** The error for data that does not fit. A program that sent it needs an error, where a person is asked again. */
  invalid(mistakes: z.core.$ZodIssue[], known: Fields): Error;
}

export interface FilledInput {
  input: unknown;
  /** The fields before the schema's defaults and transforms. */
  given: Fields;
  /** Whether any words were read for it, as against data alone. */
  fromWords: boolean;
}

/** Fills an input from a message's data, then from its words. The rest is asked for, and each answer is read alike. */
export async function fillInput(form: InputForm, first: Said): Promise<FilledInput> {
  const { schema } = form;
  let known: Fields = {};
  let fromWords = false;
  for (let round = 0, message = first; ; round++) {
    const progress = (): Progress => ({
      known,
      missing: missingFrom(schema, known),
      round,
      receivedAt: message.receivedAt,
      files: message.files,
    });
    const text = message.text.trim();
    const data = dataIn(message.data, text, progress().missing);
    let clarification: string | undefined;

    known = { ...known, ...data };
    if ((text || (form.readsFiles && message.files?.length)) && !(data && schema.safeParse(known).success)) {
      fromWords = true;
      ({ fields: known, clarification } = await form.read(text, progress(), data));
    }
    const result = schema.safeParse(known);
    if (result.success && !clarification) return { input: result.data, given: known, fromWords };

    const mistakes = (result.error?.issues ?? []).filter(
      ({ path: [field] }) => field === undefined || known[field as string] !== undefined,
    );
    if (mistakes.some(({ path: [field] }) => field === undefined || (round === 0 && data && field in data)))
      throw form.invalid(mistakes, known);
    for (const { path } of mistakes) delete known[path[0] as string];
    message = await form.ask(progress(), mistakes, clarification);
  }
}

export function missingFrom(schema: z.ZodObject, known: Fields): string[] {
  return Object.entries<z.ZodType>(schema.shape)
    .filter(([field, type]) => known[field] === undefined && type._zod.optin === undefined)
    .map(([field]) => field);
}

/** A data part, or an object typed as text. A bare value stands for the one field that is missing. */
function dataIn(part: unknown, text: string, missing: string[]): Fields | undefined {
  const data = part ?? (text.startsWith('{') ? fromJson(text) : undefined);
  if (data === undefined) return undefined;
  if (typeof data === 'object' && !Array.isArray(data)) return data as Fields;
  return missing.length === 1 ? { [missing[0]!]: data } : undefined;
}
