import { FairShare, type Party, type Reservation } from './fair-share.js';

interface Waiter {
  party: Party;
  start(reservation: Reservation): void;
}

/** A `FairShare` for work that is brief, and so is waited for. Tenants take turns, and so do the users of each. */
export class FairQueue {
  readonly share: FairShare;
  /** By tenant, then by user. Whoever has had a turn goes to the back. */
  private readonly waiting = new Map<string, Map<string, Waiter[]>>();

  constructor(capacity: number) {
    this.share = new FairShare(capacity);
  }

  waitingOf({ tenant, subject }: Party): number {
    return this.waiting.get(tenant)?.get(subject)?.length ?? 0;
  }

  /** `work` must not wait for another turn in the same queue. */
  async run<Result>(party: Party, work: () => Promise<Result>): Promise<Result> {
    const turn = await new Promise<Reservation>((start) => {
      const users = this.waiting.get(party.tenant) ?? new Map<string, Waiter[]>();
      const waiters = users.get(party.subject) ?? [];
      waiters.push({ party, start });
      this.waiting.set(party.tenant, users.set(party.subject, waiters));
      this.startNext();
    });
    try {
      return await work();
    } finally {
      turn.release();
      this.startNext();
    }
  }

  private startNext(): void {
    if (this.share.used + this.share.overdrawn >= this.share.capacity) return;
    const next = this.leastServed([...this.waiting.values()].map((users) => this.firstOf(users)));
    if (!next) return;
    const { tenant, subject } = next.party;
    const users = this.waiting.get(tenant)!;
    const waiters = users.get(subject)!;
    waiters.shift();
    users.delete(subject);
    if (waiters.length > 0) users.set(subject, waiters);
    this.waiting.delete(tenant);
    if (users.size > 0) this.waiting.set(tenant, users);
    const turn = this.share.open(next.party);
    turn.force(1);
    next.start(turn);
  }

  private firstOf(users: Map<string, Waiter[]>): Waiter {
    return this.leastServed([...users.values()].map(([first]) => first!))!;
  }

  private leastServed(waiters: Waiter[]): Waiter | undefined {
    let least = waiters[0];
    for (const waiter of waiters) if (this.share.compare(waiter.party, least!.party) < 0) least = waiter;
    return least;
  }
}
