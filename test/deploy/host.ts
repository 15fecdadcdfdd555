import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { eventually } from '#testing';

export type Variables = Record<string, string | undefined>;

export interface Launch {
  cwd?: string;
  env?: Variables;
  /** Who it runs as, if the check runs as root. */
  user?: number;
}

export const PATH = `${process.env.DEPLOY_TOOLS}/bin:/usr/bin:/bin`;
const isRoot = process.getuid?.() === 0;

/** Stands in for a node: it has folders, runs programs, and gives each server a loopback address of its own. */
export class Host {
  readonly folder = mkdtempSync(join(tmpdir(), 'rookery-deploy-'));
  private readonly subnet = `127.${randomInt(1, 255)}.${randomInt(1, 255)}`;
  /** The upper half of the subnet is the API server's to give out. */
  readonly serviceRange = `${this.subnet}.128/25`;
  private addresses = 0;
  private readonly servers: Server[] = [];

  constructor() {
    chmodSync(this.folder, 0o755);
  }

  newAddress(): string {
    return `${this.subnet}.${++this.addresses}`;
  }

  mkdir(path: string, user?: number): string {
    const folder = join(this.folder, path);
    mkdirSync(folder, { recursive: true });
    if (isRoot && user !== undefined) chownSync(folder, user, user);
    return folder;
  }

  write(path: string, content: string): string {
    this.mkdir(dirname(path));
    writeFileSync(join(this.folder, path), content);
    return join(this.folder, path);
  }

  /** Runs a program to its end, and rejects if it fails. */
  run([file = '', ...args]: string[], launch: Launch = {}): Promise<{ stdout: string; stderr: string }> {
    return promisify(execFile)(file, args, { ...this.optionsOf(launch), maxBuffer: 2 ** 26 });
  }

  serve([file = '', ...args]: string[], launch: Launch = {}): Server {
    const server = new Server(spawn(file, args, { ...this.optionsOf(launch), stdio: ['ignore', 'pipe', 'pipe'] }));
    this.servers.push(server);
    return server;
  }

  async close(): Promise<void> {
    for (const server of this.servers.reverse()) await server.stop();
    rmSync(this.folder, { recursive: true });
  }

  private optionsOf({ cwd = this.folder, env, user }: Launch) {
    return { cwd, env: { PATH, HOME: this.folder, ...env }, ...(isRoot && { uid: user, gid: user }) };
  }
}

export class Server {
  output = '';
  private readonly ended: Promise<unknown>;

  constructor(private readonly child: ChildProcess) {
    this.ended = once(child, 'close');
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => (this.output += chunk));
  }

  /** Waits for `check` to pass, and otherwise fails with the server's output. */
  async until(check: () => Promise<unknown>): Promise<this> {
    const hasExited = () => this.child.exitCode !== null;
    const cause = await eventually(() => hasExited() || check(), { timeoutMs: 180_000, everyMs: 250 }).then(
      () => undefined,
      (error: unknown) => error,
    );
    if (cause || hasExited()) throw new Error(`${this.child.spawnargs.join(' ')}:\n${this.output}`, { cause });
    return this;
  }

  /** Gives the exit code. A server that outlasts its grace is killed. */
  async stop(graceMs = 10_000): Promise<number | null> {
    this.child.kill('SIGTERM');
    const overdue = setTimeout(() => this.child.kill('SIGKILL'), graceMs);
    await this.ended.finally(() => clearTimeout(overdue));
    return this.child.exitCode;
  }
}

export async function answers(url: string): Promise<boolean> {
  const response = await fetch(url);
  await response.body?.cancel();
  return response.ok;
}
