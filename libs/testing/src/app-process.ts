import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Environment } from '#config';
import { LOOPBACK } from '#local';

const START_TIMEOUT_MS = 60_000;
const KEPT_CHUNKS = 1000;

/** A compiled app in a process of its own, which a test can kill, freeze and start again. */
export class AppProcess {
  readonly url: string;
  private readonly chunks: Buffer[] = [];
  private child?: ChildProcess;
  /** Resolves when the process that was started last has ended. */
  exited: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly entry: string,
    readonly env: Environment,
  ) {
    this.url = `http://${LOOPBACK}:${env.PORT}`;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** The end of what it wrote to stdout and stderr. */
  get output(): string {
    return Buffer.concat(this.chunks).toString();
  }

  /** Resolves once `/health/ready` answers. After `stop`, it starts the app again on the same ports. */
  async start(): Promise<this> {
    // Pointed at a home that cannot exist, the app joins no local network that happens to be running.
    const env = { PATH: process.env.PATH, ROOKERY_HOME: '/dev/null/none', ...this.env };
    const child = (this.child = spawn(process.execPath, [this.entry], { env, stdio: ['ignore', 'pipe', 'pipe'] }));
    const kill = () => child.kill('SIGKILL');
    process.once('exit', kill);
    this.exited = once(child, 'close').finally(() => process.off('exit', kill));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk: Buffer) => {
        if (this.chunks.push(chunk) > KEPT_CHUNKS) this.chunks.shift();
      });
    }

    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await this.isReady())) {
      if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
        await this.stop('SIGKILL');
        throw new Error(`${this.entry} did not become ready:\n${this.output}`);
      }
      await setTimeout(50);
    }
    return this;
  }

  /** Sends a signal and does not wait: `SIGSTOP` freezes the app, and `SIGCONT` thaws it. */
  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  /** Sends a signal and waits for the end. Gives the exit code, or null if the signal killed it. */
  async stop(signal: 'SIGTERM' | 'SIGINT' | 'SIGKILL' = 'SIGTERM'): Promise<number | null> {
    this.signal(signal);
    await this.exited;
    return this.child?.exitCode ?? null;
  }

  private async isReady(): Promise<boolean> {
    const response = await fetch(`${this.url}/health/ready`).catch(() => undefined);
    await response?.body?.cancel();
    return response?.ok ?? false;
  }
}
