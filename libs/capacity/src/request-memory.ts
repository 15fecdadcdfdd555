import { A2aError, unavailable } from '#protocol';
import type { FairShare, Party, Reservation } from './fair-share.js';

/** Its socket, headers and promises. */
const REQUEST_WEIGHT = 12 * 1024;
/** A body is held as bytes, as text and parsed, and three times more on its way to the database. */
export const BODY_COPIES = 6;
const COMMITTED_BODY_COPIES = 2;
/** An answer is held parsed, as text and as bytes. */
const ANSWER_COPIES = 3;
/** An answer that is sent in pieces is copied one string at a time, which is taken to be at most this part of the budget. */
const LARGEST_PIECE = 1 / 16;
const LARGE = 1024 * 1024;
/** A request that takes no more than this to read may be a cancel, which frees memory. */
const BRIEF = 32 * 1024;

const NO_MEMORY = unavailable('This replica has no memory to spare; try again shortly');
const NEVER_ENOUGH = new A2aError('TooLarge', 'This takes more memory than the MEMORY_LIMIT of this replica allows');

/** Why a request that holds `held` did not get `amount` more: for now, or for good. */
export function lackOfMemory(budget: FairShare, held: number, amount: number): A2aError {
  return budget.fitsAlone(held, amount) ? NO_MEMORY : NEVER_ENOUGH;
}

/**
 * What one request takes of the memory budget, from before its body is read until its answer has been sent. What
 * charges it throws a 503 if there is no room, and a 413 if there never can be.
 */
export class RequestMemory {
  private readonly reservation: Reservation;
  private bodyBytes = 0;
  private forBody = 0;
  private loaded = 0;
  private mostCopied = Infinity;
  private isFreeing = false;

  constructor(budget: FairShare, party: Party) {
    this.reservation = budget.open(party);
    this.growToRead(REQUEST_WEIGHT);
  }

  /** Whether the request is worth the cost of sending its answer piece by piece, and of watching its client. */
  get isLarge(): boolean {
    return this.reservation.amount > LARGE;
  }

  /** Before more of the body is read. */
  reading(bytes: number): void {
    this.growToRead(bytes * BODY_COPIES);
    this.bodyBytes += bytes;
    this.forBody += bytes * BODY_COPIES;
  }

  /** Before the body or more of it is parsed, with what it will then weigh beyond its length. */
  parsing(extraWeight: number): void {
    const more = Math.max(extraWeight, 0) * COMMITTED_BODY_COPIES;
    this.growToRead(more);
    this.forBody += more;
  }

  /** Before the request's message is stored. One that was read only in case it was a cancel goes no further. */
  accepting(): void {
    if (this.reservation.isOverdrawn) throw NO_MEMORY;
  }

  /** The request ends a task that is running, and so frees memory. One such at a time may load without room. */
  freeing(): void {
    this.isFreeing = true;
  }

  /** The request's message is in the database. */
  committed(): void {
    const freed = this.bodyBytes * (BODY_COPIES - COMMITTED_BODY_COPIES);
    this.reservation.shrinkTo(this.reservation.amount - freed);
    [this.bodyBytes, this.forBody] = [0, this.forBody - freed];
  }

  /** Says that the answer will be written piece by piece, and never be copied whole. */
  answersInPieces(): void {
    this.mostCopied = Math.floor(this.reservation.share.capacity * LARGEST_PIECE);
  }

  /** Before part of a log is read or parsed for the answer. */
  readonly loading = (weight: number): void => {
    this.grow(this.costOf(this.loaded + weight) - this.costOf(this.loaded));
    this.loaded += weight;
  };

  /** The answer has this weight, and cannot be refused: its work is done. */
  answering(weight: number): void {
    if (weight <= this.loaded) return;
    this.reservation.force(this.costOf(weight) - this.costOf(this.loaded));
    this.loaded = weight;
  }

  /** What was loaded has been sent or dropped, and the request goes on. */
  unloaded(): void {
    this.reservation.shrinkTo(REQUEST_WEIGHT + this.forBody);
    this.loaded = 0;
  }

  readonly release = (): void => this.reservation.release();

  private costOf(answerWeight: number): number {
    return answerWeight + (ANSWER_COPIES - 1) * Math.min(answerWeight, this.mostCopied);
  }

  /** Without room, one brief request of each tenant is read all the same. */
  private growToRead(amount: number): void {
    const { reservation } = this;
    if (amount === 0 || reservation.tryGrow(amount)) return;
    const isBrief = reservation.amount + amount <= BRIEF;
    if (isBrief && reservation.takeOverdraft(amount, `request of ${reservation.party.tenant}`)) return;
    throw lackOfMemory(reservation.share, reservation.amount, amount);
  }

  private grow(amount: number): void {
    const { reservation } = this;
    if (amount === 0 || reservation.tryGrow(amount)) return;
    const refusal = lackOfMemory(reservation.share, reservation.amount, amount);
    if (refusal === NEVER_ENOUGH || !this.isFreeing || !reservation.takeOverdraft(amount, 'cancel')) throw refusal;
  }
}
