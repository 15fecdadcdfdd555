import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { isUnavailable, PeriodicJob, type SealHead, SealRepository } from '#persistence';
import { formatHead, GENESIS, SealKeys } from './seal-keys.js';

const EVERY_MS = 1000;
const WRITERS_POLL_MS = 20;
const ROWS_PER_SEAL = 20_000;
const LOG_EVERY_MS = 10_000;
const LAST_SEAL_MS = 1000;

/**
 * Seals committed audit rows into a chain. Every replica of every app seals, so that no single one is needed:
 * a replica lets its turn pass when another has just sealed, and the primary key settles a race.
 */
@Injectable()
export class AuditSealer implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly logger = new Logger('Audit');
  private readonly sealing = new PeriodicJob('Sealing the audit log', EVERY_MS, () => this.takeTurn());
  /** The newest seal that this replica has seen. */
  private known = GENESIS;
  private unlogged?: SealHead;
  private loggedAt = 0;
  private stopped = false;

  constructor(
    private readonly seals: SealRepository,
    private readonly keys: SealKeys,
  ) {}

  onApplicationBootstrap(): void {
    if (!this.keys.available) return this.logger.warn('This app does not seal the audit log: it has no AUTH_DATA_KEY');
    this.sealing.start();
  }

  async beforeApplicationShutdown(): Promise<void> {
    const lastSeal = this.sealing
      .stop()
      .then(() => this.seal())
      .catch((error: unknown) => {
        if (!isUnavailable(error) && !this.stopped) this.logger.error(error);
      });
    await Promise.race([lastSeal, sleep(LAST_SEAL_MS, undefined, { ref: false })]);
    this.stopped = true;
    this.logHead();
  }

  /** Seals all that is committed now, unless the newest seal is younger than `restMs`. */
  async seal(restMs = 0): Promise<void> {
    if (!this.keys.available) return;
    const { head, newestId } = await this.seals.status();
    // Going on from the seal that it remembers leaves a gap that `verify` finds, if the chain's end was cut off.
    if (head && head.seq > this.known.seq) this.known = head;
    if (newestId === null || BigInt(newestId) <= BigInt(this.known.lastId)) return;
    if (head && Math.abs(head.ageMs) < restMs) return;

    await this.outlastWriters();
    for (let last = this.known; !this.stopped && BigInt(last.lastId) < BigInt(newestId);) {
      const { lastId, digest, marks, now } = await this.seals.digest(last.lastId, newestId, ROWS_PER_SEAL);
      if (lastId === null) return;
      const link = { seq: last.seq + 1, previous: last.signature, afterId: last.lastId, lastId };
      const seal = this.keys.sign({ ...link, sealedAt: now, digest, marks });
      if (!(await this.seals.append(seal))) return this.seal(restMs);
      this.unlogged = this.known = last = seal;
    }
  }

  /** Rows commit out of the order of their ids. Once the present writers have ended, no lower id can still appear. */
  private async outlastWriters(): Promise<void> {
    let writers = await this.seals.writers();
    while (writers.length > 0 && !this.stopped) {
      await sleep(WRITERS_POLL_MS);
      const open = await this.seals.writers();
      writers = writers.filter((writer) => open.includes(writer));
    }
  }

  private async takeTurn(): Promise<void> {
    await this.seal(EVERY_MS / 2);
    if (Date.now() - this.loggedAt >= LOG_EVERY_MS) this.logHead();
  }

  /** A head that is kept outside the database shows later whether the chain still reaches it. */
  private logHead(): void {
    if (!this.unlogged) return;
    this.logger.log(`Audit log sealed up to row ${this.unlogged.lastId}, head ${formatHead(this.unlogged)}`);
    this.unlogged = undefined;
    this.loggedAt = Date.now();
  }
}
