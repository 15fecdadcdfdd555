import { readFile } from 'node:fs/promises';
import { Command, InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { duration, httpUrl } from '#config';
import { EXIT, Failure } from './failure.js';

export interface ConnectionOptions {
  url?: string;
  json?: boolean;
}

/** A command that talks to a network's API, for people or for scripts. */
export function clientCommand(name: string): Command {
  return new Command(name)
    .option('--url <url>', 'a deployed network (default: ROOKERY_URL, or else the local one)', parsedBy(httpUrl))
    .option('--json', 'print JSON, for scripts');
}

/** A duration means that long ago. Anything else is left for the server to read as a date. */
export const moment = z.union([
  duration.transform((ms) => new Date(Math.max(0, Date.now() - ms)).toISOString()),
  z.string(),
]);

/** Reads an argument with the schema that reads the same kind of setting. */
export function parsedBy<Value>(schema: z.ZodType<Value, string>): (text: string) => Value {
  return (text) => {
    const result = schema.safeParse(text.trim());
    if (result.success) return result.data;
    throw new InvalidArgumentError(result.error.issues[0]?.message ?? '');
  };
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError((error as SyntaxError).message);
  }
}

export function readGivenFile(file: string): Promise<Buffer> {
  return readFile(file).catch((error: NodeJS.ErrnoException) => {
    throw new Failure(`Cannot read ${file} (${error.code}).`, EXIT.usage);
  });
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  rookery ${line}`).join('\n')}`;
}
