import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Environment } from '#config';
import { packageRoot } from '#local';
import { eventually } from '#testing';

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** The built CLI, run as a user runs it: in a folder, with nothing in the environment but what is given. */
export class Invocation {
  readonly child: ChildProcessWithoutNullStreams;
  readonly outcome: Promise<Outcome>;
  readonly seen = { stdout: '', stderr: '' };

  constructor(cwd: string, args: readonly string[], env?: Environment) {
    const main = join(packageRoot, 'dist/apps/cli/src/main.js');
    this.child = spawn(process.execPath, [main, ...args], { cwd, env: { PATH: process.env.PATH, ...env } });
    for (const name of ['stdout', 'stderr'] as const) {
      this.child[name].setEncoding('utf8').on('data', (text: string) => (this.seen[name] += text));
    }
    this.outcome = once(this.child, 'close').then(() => ({ code: this.child.exitCode, ...this.seen }));
  }

  async says(text: string): Promise<this> {
    const hasSaid = () => (this.seen.stdout + this.seen.stderr).includes(text);
    await eventually(() => hasSaid() || this.child.exitCode !== null).catch(() => {});
    if (!hasSaid()) throw new Error(`Expected "${text}", but got: ${JSON.stringify(this.seen)}`);
    return this;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Outcome> {
    this.child.kill(signal);
    return this.outcome;
  }
}

export function run(
  cwd: string,
  args: readonly string[],
  options: { env?: Environment; input?: string } = {},
): Promise<Outcome> {
  const invocation = new Invocation(cwd, args, options.env);
  invocation.child.stdin.end(options.input);
  return invocation.outcome;
}
