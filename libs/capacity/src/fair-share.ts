import { LRUCache } from 'lru-cache';
import { Holdings } from './holdings.js';

/** Whose work something is. A caller and a task's row are both one. */
export interface Party {
  readonly tenant: string;
  readonly subject: string;
}

/** For each unit that a tenant holds, it must leave this much free. So must each of its users. */
const LEFT_FREE = 1 / 32;
/** Longer than the `Retry-After` of a refusal, and than the pause between two claims. */
const DEMAND_MS = 2500;
const MOST_DEMANDS = 64;

/** The kind of overdraft that a running task takes. */
export const TASK_OVERDRAFT = 'task';

/**
 * Divides a capacity between tenants, and a tenant's part between its users. There are no quotas, only two rules:
 *
 * 1. The more a party holds, the more it must leave free. A lone user gets 94%, and a newcomer always finds room.
 * 2. What a party was just refused is kept free for it by those who hold more, so that shares even out as work ends.
 */
export class FairShare {
  /** Without what is overdrawn. */
  used = 0;
  overdrawn = 0;
  refusals = 0;
  /** By kind of work, the one reservation that may grow past the capacity. */
  readonly overdrafts = new Map<string, Reservation>();

  private readonly holdings = new Holdings();
  private readonly demands = new LRUCache<string, { party: Party; amount: number }>({
    max: MOST_DEMANDS,
    ttl: DEMAND_MS,
    ttlAutopurge: true,
  });

  constructor(readonly capacity: number) {}

  /** An empty reservation, which its owner grows and must release. */
  open(party: Party): Reservation {
    return new Reservation(this, party);
  }

  tryReserve(party: Party, amount = 1): Reservation | undefined {
    const reservation = this.open(party);
    return reservation.tryGrow(amount) ? reservation : undefined;
  }

  /** Reserves one unit for each candidate that there is room for, beginning with those whose parties hold least. */
  pick<Candidate extends Party>(candidates: readonly Candidate[]): Map<Candidate, Reservation> {
    const picked = new Map<Candidate, Reservation>();
    for (const candidate of candidates.toSorted((a, b) => this.compare(a, b))) {
      const reservation = this.tryReserve(candidate);
      if (reservation) picked.set(candidate, reservation);
    }
    return picked;
  }

  /** Like `fits`, but a refusal is counted, and remembered as a demand. */
  admits(party: Party, amount = 1): boolean {
    const fits = this.fits(party, amount);
    if (fits) {
      if (this.demands.size > 0 && amount >= (this.demands.peek(keyOf(party))?.amount ?? Infinity))
        this.demands.delete(keyOf(party));
    } else {
      this.refusals++;
      const { tenant, subject } = party;
      if (amount <= this.capacity / 2) this.demands.set(keyOf(party), { party: { tenant, subject }, amount });
    }
    return fits;
  }

  fits(party: Party, amount: number): boolean {
    const [ofTenant, ofUser] = [this.heldByTenant(party), this.heldByUser(party)];
    // One tenant's overdraft does not shut out those who ask for little.
    const taken = this.used + (ofTenant + amount > this.capacity * LEFT_FREE ? this.overdrawn : 0);
    return this.capacity - taken - amount >= Math.floor((ofTenant + ofUser) * LEFT_FREE) + this.owedBy(party);
  }

  /** Whether a reservation of `held` could grow by `amount` if there were no other. If not, asking again is no use. */
  fitsAlone(held: number, amount: number): boolean {
    return this.capacity - held - amount >= Math.floor(2 * held * LEFT_FREE);
  }

  /** Negative if `a` holds less than `b`: as a tenant, or within one tenant as a user. */
  compare(a: Party, b: Party): number {
    return a.tenant === b.tenant
      ? this.heldByUser(a) - this.heldByUser(b)
      : this.heldByTenant(a) - this.heldByTenant(b);
  }

  /** Whether any other user holds some. */
  isSharedWithOthers(party: Party): boolean {
    return this.used + this.overdrawn > this.heldByUser(party);
  }

  /** For `Reservation` alone. Both amounts are negative for a release. */
  book({ tenant, subject }: Party, amount: number, overdrawn: number): void {
    this.used += amount - overdrawn;
    this.overdrawn += overdrawn;
    this.holdings.add(tenant, subject, amount);
  }

  private heldByTenant({ tenant }: Party): number {
    return this.holdings.ofTenant(tenant);
  }

  private heldByUser({ tenant, subject }: Party): number {
    return this.holdings.ofUser(tenant, subject);
  }

  /** The largest demand of a party that would still hold no more than this one if it were met. */
  private owedBy(party: Party): number {
    if (this.demands.size === 0) return 0;
    let owed = 0;
    for (const { party: other, amount } of this.demands.values()) {
      if (amount > owed && this.compare(party, other) >= amount) owed = amount;
    }
    return owed;
  }
}

/** One piece of work's part of a capacity, in whole units. Once released, it takes no more. */
export class Reservation {
  amount = 0;
  released = false;
  private overdrawn = 0;
  private overdraftKinds?: Set<string>;

  constructor(
    readonly share: FairShare,
    readonly party: Party,
    /** The reservation of the task that this one's work is part of. */
    readonly owner?: Reservation,
  ) {}

  /** An empty reservation for a part of this task's work, which is released on its own. */
  openPart(): Reservation {
    return new Reservation(this.share, this.party, this);
  }

  /** Whether it could grow by `amount` if the capacity held only it and its owner. */
  canEverGrow(amount: number): boolean {
    return (this.owner?.amount ?? 0) + this.amount + amount <= this.share.capacity;
  }

  get isOverdrawn(): boolean {
    return this.overdrawn > 0;
  }

  tryGrow(amount: number): boolean {
    if (this.released) return true;
    if (!this.share.admits(this.party, amount)) return false;
    this.book(amount, 0);
    return true;
  }

  /** For what is in use already, room or not. */
  force(amount: number): void {
    if (!this.released) this.book(amount, this.share.fits(this.party, amount) ? 0 : amount);
  }

  /**
   * For work that was accepted and must finish. Without room, one reservation of each `kind` grows all the same, so
   * that holders never all wait for each other.
   */
  tryOverdraw(amount: number, kind: string): boolean {
    return this.tryGrow(amount) || this.takeOverdraft(amount, kind);
  }

  /**
   * The second half of `tryOverdraw`, for a reservation that has just been refused. A part overdraws only together with
   * its task, or two tasks could each hold an overdraft that the other needs in order to finish.
   */
  takeOverdraft(amount: number, kind: string): boolean {
    if (this.released) return true;
    if (this.owner && !this.owner.takeOverdraft(0, TASK_OVERDRAFT)) return false;
    if ((this.share.overdrafts.get(kind) ?? this) !== this) return false;
    this.share.overdrafts.set(kind, this);
    (this.overdraftKinds ??= new Set()).add(kind);
    this.book(amount, amount);
    return true;
  }

  shrinkTo(amount: number): void {
    const freed = this.amount - Math.max(amount, 0);
    if (freed > 0) this.book(-freed, -Math.min(freed, this.overdrawn));
    if (!this.overdraftKinds || this.overdrawn > 0) return;
    if ([...this.share.overdrafts.values()].some(({ owner }) => owner === this)) return;
    for (const kind of this.overdraftKinds) this.share.overdrafts.delete(kind);
    this.overdraftKinds = undefined;
    this.owner?.shrinkTo(Infinity);
  }

  release(): void {
    this.released = true;
    this.shrinkTo(0);
  }

  private book(amount: number, overdrawn: number): void {
    this.amount += amount;
    this.overdrawn += overdrawn;
    this.share.book(this.party, amount, overdrawn);
  }
}

function keyOf({ tenant, subject }: Party): string {
  return `${tenant}\0${subject}`;
}
