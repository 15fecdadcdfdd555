import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Caller } from '#auth';
import { FairShare } from '#capacity';
import { Database } from '#persistence';
import { unavailable } from '#protocol';
import { ownerOf } from '../log/ownership.js';
import { Rotation } from '../scheduling/rotation.js';

/** So many waiting writes make a full batch. Any more would only keep their tasks in memory for longer. */
const ENOUGH_WRITES = 128;
const SENDS_AT_ONCE = 64;
/** Sends go on after this long however many writes wait, so running tasks cannot starve them. */
const LONGEST_PAUSE_MS = 25;
const MOST_HELD = 8192;
const TOO_MANY_SENDS = unavailable('Too many messages are waiting for the database');

/**
 * Holds a flood of sends back while the group commit has enough to do. A held send is little more than its request,
 * while an accepted one has a task's objects, and thousands of those outlive the young heap.
 */
@Injectable()
export class SendPacer {
  private readonly places = new FairShare(MOST_HELD);
  private readonly turns = new Rotation();
  /** By owner, oldest first. */
  private readonly held = new Map<string, (() => void)[]>();
  private releasing = false;

  constructor(private readonly database: Database) {}

  get isHolding(): boolean {
    return this.releasing || this.isCrowded;
  }

  /** Resolves when the send may go on. Tenants take turns, and so do the users of each. */
  hold(caller: Caller): Promise<void> {
    const place = this.places.tryReserve(caller);
    if (!place) throw TOO_MANY_SENDS;
    const owner = ownerOf(caller);
    const sends = this.held.get(owner) ?? [];
    this.held.set(owner, sends);
    this.turns.add({ tenant: caller.tenant, owner }, 1);
    if (!this.releasing) void this.releaseAll();
    return new Promise((resolve) =>
      sends.push(() => {
        place.release();
        resolve();
      }),
    );
  }

  private get isCrowded(): boolean {
    return this.database.commits.waitingWrites >= ENOUGH_WRITES;
  }

  private async releaseAll(): Promise<void> {
    this.releasing = true;
    while (!this.turns.isEmpty) {
      const until = performance.now() + LONGEST_PAUSE_MS;
      await nextTurn();
      while (this.isCrowded && performance.now() < until) await sleep(1);
      for (const { owner } of this.turns.take(SENDS_AT_ONCE)) {
        const sends = this.held.get(owner)!;
        sends.shift()!();
        if (sends.length === 0) this.held.delete(owner);
      }
    }
    this.releasing = false;
  }
}
