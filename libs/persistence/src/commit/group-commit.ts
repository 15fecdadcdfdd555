import { setImmediate as nextTurn } from 'node:timers/promises';
import pg from 'pg';
import { LARGE_WORK_BYTES, turnForLargeWork } from '#capacity';
import { CommitMetrics, outsideTrace } from '#telemetry';
import { DatabaseUnavailable, isUnavailable } from '../unavailable.js';
import { commitWrites } from './commit-writes.js';
import { HeldConnection } from './held-connection.js';
import { LockedRows } from './locked-rows.js';
import { sizeOf, type TaskWrite } from './writes.js';

/** The connection was lost with the commit under way. The write may or may not have been applied. */
export class CommitInDoubt extends DatabaseUnavailable {}

interface Waiting {
  write: TaskWrite;
  size: number;
  /** When it first met a lock. */
  blockedAt?: number;
  resolve(head: number | undefined): void;
  reject(error: unknown): void;
}

interface Lane {
  waiting: Waiting[];
  /** When each of the batches in flight was sent. */
  senders: Set<{ sentAt: number }>;
  readonly mostSenders: number;
  readonly timeoutMs?: number;
}

const BULKY_SIZE = 128 * 1024;
const BATCH_SIZE = 4 * 1024 * 1024;
const BATCH_WRITES = 500;
/** So many writes are worth a statement of their own, which works while the other waits for the disk. */
const SECOND_BATCH_WRITES = 16;
const BACKLOG_SIZE = 256 * 1024 * 1024;
/** Below the default number of runs, so that a flood of short tasks is refused rather than queued in the database. */
const BACKLOG_WRITES = 1500;
/** How long a write is tried again for a lock, before it fails. */
const LOCK_PATIENCE_MS = 1000;
const LOCK_NOT_AVAILABLE = '55P03';

/**
 * Commits task writes in batches: all that arrive while one statement is in flight share the next, with no timer.
 * Bulky writes have a lane of their own, so that small ones never wait behind a file.
 */
export class GroupCommit {
  readonly metrics = new CommitMetrics();
  private readonly small: Lane;
  private readonly bulky: Lane = { waiting: [], senders: new Set(), mostSenders: 1 };
  private readonly lockedRows: LockedRows;
  private backlogSize = 0;

  /** Batches use `pool`. The writes of a batch that failed are sorted out on `sidePool`. */
  constructor(
    private readonly pool: pg.Pool,
    private readonly sidePool: pg.Pool,
    /** For a batch that is not bulky. */
    private readonly timeoutMs: number,
  ) {
    this.small = { waiting: [], senders: new Set(), mostSenders: 2, timeoutMs };
    this.lockedRows = new LockedRows(sidePool);
  }

  /** The writes that are not bulky, and not yet in a batch. */
  get waitingWrites(): number {
    return this.small.waiting.length;
  }

  /** Whether so much is waiting, or for so long, that new work should be turned away. */
  get saturated(): boolean {
    const { waiting, senders } = this.small;
    for (const { sentAt } of senders) if (performance.now() - sentAt > this.timeoutMs / 2) return true;
    return this.backlogSize > BACKLOG_SIZE || waiting.length > BACKLOG_WRITES;
  }

  /** Resolves once the write is durable, with the task's newest sequence number; with undefined if it was refused. */
  commit(write: TaskWrite): Promise<number | undefined> {
    return new Promise((resolve, reject) => this.enqueue({ write, size: sizeOf(write), resolve, reject }));
  }

  private enqueue(waiting: Waiting): void {
    if (this.lockedRows.has(waiting.write.id)) return void this.awaitRow(waiting);
    const lane = waiting.size > BULKY_SIZE ? this.bulky : this.small;
    this.backlogSize += waiting.size;
    lane.waiting.push(waiting);
    if (lane.senders.size < lane.mostSenders && isWorthSending(lane, lane.senders.size))
      void outsideTrace(() => this.drain(lane));
  }

  private async drain(lane: Lane): Promise<void> {
    const sender = { sentAt: performance.now() };
    lane.senders.add(sender);
    // The other requests that this turn of the event loop has read get to join.
    await nextTurn();
    const connection = new HeldConnection(this.pool);
    while (isWorthSending(lane, lane.senders.size - 1)) {
      if (lane.waiting[0]!.size >= LARGE_WORK_BYTES) {
        // The wait may be long. Meanwhile the heartbeat may need the connection, and only the pool notices its loss.
        connection.release();
        await turnForLargeWork();
      }
      sender.sentAt = performance.now();
      const outage = await this.send(this.takeBatch(lane), connection, lane.timeoutMs);
      // Those behind it would each wait as long, to learn the same.
      if (outage) while (lane.waiting.length > 0) rejectAll(this.takeBatch(lane), outage);
    }
    connection.release();
    lane.senders.delete(sender);
  }

  private takeBatch(lane: Lane): Waiting[] {
    const batch = new Map<string, Waiting>();
    let size = 0;
    lane.waiting = lane.waiting.filter((waiting) => {
      if (size >= BATCH_SIZE || batch.size >= BATCH_WRITES || batch.has(waiting.write.id)) return true;
      batch.set(waiting.write.id, waiting);
      size += waiting.size;
      return false;
    });
    this.backlogSize -= size;
    return [...batch.values()];
  }

  /** Returns the outage, if the database did not answer. */
  private async send(
    batch: Waiting[],
    connection: HeldConnection,
    timeoutMs?: number,
  ): Promise<DatabaseUnavailable | undefined> {
    let client: pg.PoolClient;
    try {
      client = connection.client ?? (await connection.take());
    } catch (error) {
      const outage = new DatabaseUnavailable(error);
      rejectAll(batch, outage);
      return outage;
    }
    try {
      const startedAt = performance.now();
      const heads = await commitWrites(
        client,
        batch.map(({ write }) => write),
        timeoutMs,
      );
      connection.releaseIfWanted();
      this.metrics.committed(batch.length, startedAt);
      batch.forEach((waiting, n) => waiting.resolve(heads[n]));
    } catch (error) {
      const rolledBack = error instanceof pg.DatabaseError && !/^(08|57P)/.test(error.code ?? '');
      connection.release(!rolledBack || isUnavailable(error));
      if (!rolledBack) rejectAll(batch, new CommitInDoubt(error));
      else if (error.code === LOCK_NOT_AVAILABLE && batch.every(isPatient)) void this.passLockedRows(batch);
      else if (batch.length > 1) this.isolate(batch);
      else if (error.constraint === 'task_events_by_message') batch[0]?.resolve(undefined);
      else rejectAll(batch, error);
      if (!rolledBack) return new DatabaseUnavailable(error);
    }
    return undefined;
  }

  /** Sends a batch that met a lock again, without the writes whose rows are locked. */
  private async passLockedRows(batch: Waiting[]): Promise<void> {
    for (const waiting of batch) waiting.blockedAt ??= performance.now();
    try {
      await this.lockedRows.check(batch.map(({ write }) => write.id));
      for (const waiting of batch) this.enqueue(waiting);
    } catch (error) {
      rejectAll(batch, error);
    }
  }

  private async awaitRow(waiting: Waiting): Promise<void> {
    waiting.blockedAt ??= performance.now();
    try {
      while (this.lockedRows.has(waiting.write.id)) {
        if (!isPatient(waiting)) throw new DatabaseUnavailable(new Error("another transaction locks the task's row"));
        await this.lockedRows.recheck();
      }
      this.enqueue(waiting);
    } catch (error) {
      waiting.reject(error);
    }
  }

  /** One write spoiled the batch. Halving finds it, while the lane moves on. */
  private isolate(batch: Waiting[]): void {
    const half = batch.length >> 1;
    for (const part of [batch.slice(0, half), batch.slice(half)]) {
      const connection = new HeldConnection(this.sidePool);
      void this.send(part, connection).finally(() => connection.release());
    }
  }
}

function isWorthSending({ waiting }: Lane, otherSenders: number): boolean {
  return waiting.length >= (otherSenders === 0 ? 1 : SECOND_BATCH_WRITES);
}

function isPatient({ blockedAt = Infinity }: Waiting): boolean {
  return performance.now() - blockedAt < LOCK_PATIENCE_MS;
}

function rejectAll(batch: Waiting[], error: unknown): void {
  for (const waiting of batch) waiting.reject(error);
}
