import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { LocalError } from '../local-error.js';
import { isFree, LOOPBACK } from '../ports.js';
import { type Cluster, openCluster } from './cluster.js';
import { Installation } from './installation.js';

const SERVER_SETTINGS = {
  listen_addresses: LOOPBACK,
  unix_socket_directories: '',
  max_connections: 300,
  fsync: 'on',
  synchronous_commit: 'on',
};

interface ServerOptions {
  readonly folder: string;
  readonly port: number;
  /** More of PostgreSQL's settings. */
  readonly settings?: Readonly<Record<string, string>>;
}

const PREDECESSOR_WAIT_MS = 10_000;
const RESTART_DELAY_MS = 1000;

/** A real PostgreSQL server on loopback, which never outlives this process. */
export class EmbeddedPostgres {
  private running?: { readonly server: ChildProcess; readonly ended: Promise<unknown> };
  private readonly closing = new AbortController();
  private supervision?: Promise<void>;

  private constructor(
    private readonly installation: Installation,
    private readonly cluster: Cluster,
    readonly port: number,
    private readonly settings: ServerOptions['settings'],
  ) {}

  /** Starts a server on the data in `folder`, which is created on first use. */
  static async open({ folder, port, settings }: ServerOptions): Promise<EmbeddedPostgres> {
    const installation = await Installation.open();
    try {
      const postgres = new EmbeddedPostgres(installation, await openCluster(installation, folder), port, settings);
      await postgres.start();
      return postgres;
    } catch (error) {
      await installation.close();
      throw error;
    }
  }

  get url(): string {
    return `postgres://${this.cluster.user}:${this.cluster.password}@${LOOPBACK}:${this.port}/postgres`;
  }

  /** Starts the server again after `stop`, at the same URL. */
  async start(): Promise<void> {
    if (this.running) return;
    await outlastPredecessor(this.cluster.dataFolder);
    const flags = Object.entries({ ...SERVER_SETTINGS, ...this.settings, port: this.port }).map(
      ([name, value]) => `--${name}=${value}`,
    );
    const server = this.installation.run('postgres', this.cluster.dataFolder, flags);
    await once(server, 'spawn');
    const watchdog = stopWhenOrphaned(server);
    const ended = once(server, 'exit').then(async () => {
      watchdog.kill();
      await once(watchdog, 'exit');
      this.running = undefined;
    });
    this.running = { server, ended };
    await ready(server.stderr);
  }

  /** Starts the server again whenever it ends, until `close`. */
  keepRunning(report: (problem: string) => void): void {
    const { signal } = this.closing;
    this.supervision = (async () => {
      for (;;) {
        await this.running?.ended;
        // The sessions of a server that was killed take a moment to notice.
        await setTimeout(RESTART_DELAY_MS, undefined, { signal }).catch(() => {});
        if (signal.aborted) return;
        report('PostgreSQL has stopped. Starting it again.');
        await this.start().catch((error: Error) => report(error.message));
        if (signal.aborted) await this.stop();
      }
    })();
  }

  /** `fast` ends sessions and checkpoints. `immediate` is a crash: the next start recovers from the log. */
  async stop(mode: 'fast' | 'immediate' = 'fast'): Promise<void> {
    this.running?.server.kill(mode === 'fast' ? 'SIGINT' : 'SIGQUIT');
    await this.running?.ended;
  }

  /** Stops for good. The data stays. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.stop();
    await this.supervision;
    await this.installation.close();
  }
}

/** The shell's input closes when this process ends in any way, `kill -9` included. */
function stopWhenOrphaned({ pid }: ChildProcess): ChildProcess {
  return spawn('/bin/sh', ['-c', 'read _; kill -INT "$0"', String(pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
}

/**
 * A killed owner's server may still be stopping. Its port tells, where its process id does not: after a reboot, or in a
 * container that reaps no orphans, PostgreSQL would take whatever has that id for a live server and refuse to start.
 */
async function outlastPredecessor(dataFolder: string): Promise<void> {
  const lockFile = join(dataFolder, 'postmaster.pid');
  if (!existsSync(lockFile)) return;
  const port = Number(readFileSync(lockFile, 'utf8').split('\n')[3] ?? 0);
  const deadline = Date.now() + PREDECESSOR_WAIT_MS;
  while (existsSync(lockFile) && !(await isFree(port))) {
    if (Date.now() > deadline) return;
    await setTimeout(50);
  }
  await rm(lockFile, { force: true });
}

async function ready(log: Readable): Promise<void> {
  const lines: string[] = [];
  for await (const line of createInterface({ input: log })) {
    if (/ready to accept (read-only )?connections/.test(line)) {
      log.removeAllListeners('data').resume();
      return;
    }
    lines.push(line);
  }
  throw new LocalError(`PostgreSQL did not start:\n${lines.join('\n')}`);
}
