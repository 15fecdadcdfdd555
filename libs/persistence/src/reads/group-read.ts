import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Party } from '#capacity';
import { outsideTrace } from '#telemetry';
import { isUnavailable } from '../unavailable.js';

/** The arguments of one read. The statement takes an array for each of them, with an element for each read. */
export type ReadArguments = readonly (string | number | Date | null | undefined)[];

/** Runs `work` when it is the user's turn at a connection, or rejects without running it. */
export type InTurn = (user: Party, work: () => Promise<void>) => Promise<void>;

interface Waiting<Row> {
  user: Party;
  values: ReadArguments;
  /** Equal for reads that ask the same. */
  key: string;
  bytes: number;
  resolve(rows: readonly Row[]): void;
  reject(error: unknown): void;
}

const BATCH_BYTES = 2 * 1024 * 1024;
/** What a read counts for at least, which bounds the number of reads in a statement. */
const LEAST_BYTES = 16 * 1024;

/**
 * Runs reads of one kind in batches, with no timer. Each waits for its user's turn at a connection, and the first to
 * get one takes along others that are waiting. None joins a statement that has been sent, so each sees every commit
 * that came before it. A read delays those that share its statement, so its work must have a small bound.
 */
export class GroupRead<Row extends { n: number }> {
  private readonly waiting = new Set<Waiting<Row>>();
  private inFlight = 0;

  constructor(
    /** Gives each row with the number `n` of the read that it answers, from 1. */
    private readonly statement: (columns: unknown[][]) => Promise<Row[]>,
    private readonly inTurn: InTurn,
    private readonly connections: number,
  ) {}

  /** `bytes` is the most content that the read can bring. Reads that ask the same are given the same rows. */
  read(user: Party, values: ReadArguments, bytes: number): Promise<readonly Row[]> {
    return new Promise((resolve, reject) => {
      const read = { user, values, key: JSON.stringify(values), bytes: Math.max(bytes, LEAST_BYTES), resolve, reject };
      this.waiting.add(read);
      outsideTrace(() => this.inTurn(user, () => this.lead(read))).catch((error: unknown) => {
        if (this.waiting.delete(read)) read.reject(error);
      });
    });
  }

  private async lead(first: Waiting<Row>): Promise<void> {
    if (!this.waiting.delete(first)) return;
    // The other requests that this turn of the event loop has read get to join.
    await nextTurn();
    const batch = this.takeBatch(first);
    this.inFlight += batch.length;
    await this.send(batch);
    this.inFlight -= batch.length;
  }

  /** The reads of the user whose turn it is come first, then their tenant's, then the oldest. Equal reads are grouped. */
  private takeBatch(first: Waiting<Row>): Waiting<Row>[][] {
    const { tenant, subject } = first.user;
    const distance = ({ user }: Waiting<Row>) => (user.tenant === tenant ? Number(user.subject !== subject) : 2);
    const batch = new Map([[first.key, [first]]]);
    // Otherwise one statement takes nearly all, and the next few arrivals each hold a connection alone.
    const evenShare = (1 + this.waiting.size + this.inFlight) / this.connections;
    let room = BATCH_BYTES - first.bytes;
    for (const read of [...this.waiting].sort((a, b) => distance(a) - distance(b))) {
      const equals = batch.get(read.key);
      if (equals) equals.push(read);
      else if (read.bytes > room || batch.size >= evenShare) continue;
      else {
        batch.set(read.key, [read]);
        room -= read.bytes;
      }
      this.waiting.delete(read);
    }
    return [...batch.values()];
  }

  private async send(batch: Waiting<Row>[][]): Promise<void> {
    const asked = batch.map(([read]) => read!.values);
    try {
      const answers = batch.map((): Row[] => []);
      for (const row of await this.statement(asked[0]!.map((_, column) => asked.map((values) => values[column]))))
        answers[row.n - 1]!.push(row);
      batch.forEach((equals, index) => equals.forEach((read) => read.resolve(answers[index]!)));
    } catch (error) {
      if (batch.length === 1 || isUnavailable(error)) return batch.flat().forEach((read) => read.reject(error));
      // One read spoiled the batch. Halving finds it.
      const half = batch.length >> 1;
      await this.send(batch.slice(0, half));
      await this.send(batch.slice(half));
    }
  }
}
