import type { Run } from '#api';
import { newKey, type RookeryClient } from '#rest-client';
import { EXIT } from '../failure.js';
import { print, printJson, remark } from '../terminal/output.js';
import { RunDisplay } from './run-display.js';
import { RunFollower } from './run-follower.js';

export interface RunOptions {
  json?: boolean;
  /** False with `--no-wait`. */
  wait?: boolean;
}

const EXIT_BY_STATE: Record<Run['state'], number> = {
  working: EXIT.waiting,
  completed: EXIT.ok,
  failed: EXIT.failed,
  rejected: EXIT.failed,
  canceled: EXIT.failed,
  'input-required': EXIT.needsAnswer,
  'auth-required': EXIT.waiting,
};

/** Starts a run and reports its outcome. Ctrl-C cancels it, even while the request that starts it is under way. */
export async function startAndReport(
  api: RookeryClient,
  path: string,
  body: object,
  options: RunOptions,
): Promise<void> {
  const interrupt = new AbortController();
  process.on('SIGINT', () => {
    interrupt.abort();
    // A server that does not answer must not keep the user waiting.
    setTimeout(() => process.exit(EXIT.interrupted), 5000).unref();
  });
  const started = await api.post<Run>(path, { ...body, wait: false }, { idempotencyKey: newKey() });
  if (options.wait === false) return options.json ? printJson(started) : print(started.taskId);
  await followAndReport(new RunFollower(api, started.taskId), options, interrupt.signal);
}

/** Piped, stdout holds the answer alone. */
export async function followAndReport(
  follower: RunFollower,
  { json }: RunOptions,
  interrupt: AbortSignal = new AbortController().signal,
): Promise<void> {
  const display = new RunDisplay({ progress: !json && process.stderr.isTTY, streams: !json && process.stdout.isTTY });
  const run = await follower.untilRest(display.onEvent, interrupt);
  if (json) printJson(run);
  else display.finish(run);
  if (!json && run.question) remark(`To answer: rookery ask --task ${run.taskId} "…"`);
  process.exitCode = interrupt.aborted ? EXIT.interrupted : run.question ? EXIT.needsAnswer : EXIT_BY_STATE[run.state];
}
