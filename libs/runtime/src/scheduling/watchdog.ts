import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { Injectable, Logger } from '@nestjs/common';
import { Settings } from '#config';
import { connectionStrings, replicaRenewal, type TaskRow } from '#persistence';
import { AgentCatalog } from '../agents/agent-catalog.js';
import { RuntimeEvents } from '../log/runtime-events.js';
import { currentTask } from '../skills/current-task.js';
import { watchdogThread, type Watched } from './watchdog-thread.js';

/** How long the thread, and its memory, outlast an app's last execution. */
const IDLE_MS = 30_000;

/** The apps in this process share one thread. */
let shared: { thread: Worker; apps: Set<Watchdog> } | undefined;

/** Keeps a replica's leases from another thread while its event loop is blocked, and reports whose code blocked it. */
@Injectable()
export class Watchdog {
  private readonly sampler = `rookery.watchdog.${randomUUID()}`;
  private watched?: { beats: Int32Array; ticker: NodeJS.Timeout };
  private closed = false;
  private tickedAt = 0;
  private workedAt = 0;
  private blocker?: { task?: TaskRow };

  constructor(
    private readonly catalog: AgentCatalog,
    private readonly events: RuntimeEvents,
    private readonly settings: Settings,
  ) {}

  /** For each execution, before any of its code runs. */
  watch(replica: string): void {
    this.workedAt = Infinity;
    if (this.watched || this.closed) return;
    const { LEASE, MAX_BLOCKED, DATABASE_URL } = this.settings;
    const beats = new Int32Array(new SharedArrayBuffer(4));
    this.tickedAt = performance.now();
    this.watched = { beats, ticker: setInterval(() => this.tick(), LEASE / 10).unref() };
    Reflect.set(globalThis, Symbol.for(this.sampler), () => this.sample());

    const timeouts = { connectionTimeoutMillis: LEASE / 2, query_timeout: LEASE / 2 };
    shared ??= { thread: startThread(), apps: new Set() };
    shared.apps.add(this);
    shared.thread.postMessage({
      beats,
      sinceMs: process.uptime() * 1000,
      leaseMs: LEASE,
      limitMs: MAX_BLOCKED,
      servers: connectionStrings(DATABASE_URL).map((connectionString) => ({
        connectionString,
        application_name: 'rookery',
        ...timeouts,
      })),
      renewal: replicaRenewal(replica, this.catalog.names, LEASE),
      sample: `globalThis[Symbol.for('${this.sampler}')]?.()`,
    } satisfies Watched);
  }

  /** For each round of the heartbeat that has renewed what was due. The thread stands in for one that failed. */
  beat(): void {
    if (this.watched) Atomics.add(this.watched.beats, 0, 1);
  }

  /** For each round of the heartbeat that finds no execution. */
  idle(): void {
    this.workedAt = Math.min(this.workedAt, performance.now());
    if (performance.now() - this.workedAt > IDLE_MS) this.stop();
  }

  close(): void {
    this.closed = true;
    this.stop();
  }

  private stop(): void {
    if (!this.watched) return;
    Atomics.store(this.watched.beats, 0, -1);
    clearInterval(this.watched.ticker);
    this.watched = undefined;
    Reflect.deleteProperty(globalThis, Symbol.for(this.sampler));
    shared!.apps.delete(this);
    if (shared!.apps.size > 0) return;
    void shared!.thread.terminate();
    shared = undefined;
  }

  /** Runs in the midst of whatever the main thread is doing, so it only takes note. */
  private sample(): void {
    // A heartbeat is also late when the database is slow.
    if (performance.now() - this.tickedAt > this.settings.LEASE / 4) this.blocker ??= { task: currentTask() };
  }

  private tick(): void {
    const { blocker, tickedAt } = this;
    [this.blocker, this.tickedAt] = [undefined, performance.now()];
    // Every app in the process is blocked, and the one that serves the task names it.
    if (blocker && (!blocker.task || this.catalog.find(blocker.task.agent)))
      this.events.emit('blocked', blocker.task, this.tickedAt - tickedAt);
  }
}

function startThread(): Worker {
  const pgPath = createRequire(import.meta.url).resolve('pg');
  const program = `(${watchdogThread.toString()})(require, ${JSON.stringify(pgPath)})`;
  // What the process preloads, such as instrumentation, is not for this thread.
  const { NODE_OPTIONS: _, ...env } = process.env;
  const thread = new Worker(program, { eval: true, execArgv: [], env });
  thread.on('error', (error: Error) => new Logger(Watchdog.name).error('The watchdog thread failed', error.stack));
  thread.unref();
  return thread;
}
