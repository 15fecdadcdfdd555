import { STATUS_CODES } from 'node:http';
import { HttpException } from '@nestjs/common';
import type { Mistake, Problem } from '#api';

/** The number of mistakes is up to the sender, and the size of the answer should not be. */
const MOST_MISTAKES = 20;
const LONGEST_TEXT = 500;

/** A 400 that says what is wrong and where. */
export class InvalidRequest extends HttpException {
  readonly mistakes: Mistake[];

  constructor(mistakes: Mistake[]) {
    const shown = mistakes.slice(0, MOST_MISTAKES).map((mistake) => ({
      ...mistake,
      path: mistake.path.slice(0, LONGEST_TEXT),
      message: mistake.message.slice(0, LONGEST_TEXT),
    }));
    super(shown.map(sentenceOf).join('; '), 400);
    this.mistakes = shown;
  }
}

function sentenceOf({ path, line, message }: Mistake): string {
  const place = [line && `line ${line}`, path].filter(Boolean).join(', ');
  return place ? `${place}: ${message}` : message;
}

export function problemOf(status: number, detail: string, errors?: Mistake[]): Problem {
  return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail, errors };
}
