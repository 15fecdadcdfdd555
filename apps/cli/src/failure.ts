import { CommanderError } from 'commander';
import { SettingsError } from '#config';
import { LocalError } from '#local';
import { RookeryError } from '#rest-client';
import { printable } from './terminal/output.js';

export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  needsAnswer: 3,
  unreachable: 4,
  refused: 5,
  waiting: 6,
  interrupted: 130,
} as const;

/** Ends a command with a message that says what to do next. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}

const ADVICE: Record<number, [advice: string, exitCode: number]> = {
  401: ['Check ROOKERY_TOKEN, or ROOKERY_CLIENT_ID and ROOKERY_CLIENT_SECRET.', EXIT.refused],
  403: ['Use a token that has the scope.', EXIT.refused],
  429: ['Try again in a moment.', EXIT.unreachable],
  503: ['Try again in a moment, or run `rookery doctor`.', EXIT.unreachable],
};

/** The client's error with what to do about it. Any other is given back. */
export function withAdvice(error: unknown): unknown {
  if (!(error instanceof RookeryError)) return error;
  const [advice, exitCode] = ADVICE[error.status] ?? ['', error.isTransient ? EXIT.unreachable : EXIT.failed];
  return new Failure(`${error.message}\n${advice}`.trim(), exitCode);
}

/** Tells the user what went wrong, and gives the exit code. Only a fault of ours is shown with its stack. */
export function report(thrown: unknown): number {
  const error = withAdvice(thrown);
  // Commander has already printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  const code = expectedExit(error);
  console.error(code === undefined ? error : `error: ${printable((error as Error).message)}`);
  return code ?? EXIT.failed;
}

function expectedExit(error: unknown): number | undefined {
  if (error instanceof Failure) return error.exitCode;
  if (error instanceof SettingsError) return EXIT.usage;
  // What the system refuses, such as a folder or a port, is named in its message.
  if (error instanceof LocalError || (error instanceof Error && 'syscall' in error)) return EXIT.failed;
  return undefined;
}
