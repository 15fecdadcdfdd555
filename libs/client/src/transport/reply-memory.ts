import { type FairShare, JsonWeigher, overdrawWhenPossible, type Reservation } from '#capacity';
import { PeerError } from '#registry';

/** A reply is held as bytes, as text and parsed, and is then copied into its task's log. */
const COPIES = 4;
/** So much is covered by what its task was charged. */
const FREE_WEIGHT = 2 * 1024;
const END_OF_EVENT = /\n\r?\n/;

/** Charges a peer's reply to the memory budget as it arrives, by what it will weigh once parsed. Peers share as users do. */
export class ReplyMemory {
  private readonly weigher = new JsonWeigher();
  private readonly memory: Reservation;
  private weight = 0;
  private endsEvent = false;

  constructor(
    budget: FairShare,
    origin: string,
    private readonly isEventStream: boolean,
  ) {
    this.memory = budget.open({ tenant: 'rookery:peers', subject: origin });
  }

  /**
   * Before the reader gets a chunk. Gives a promise if it must wait for room.
   * @throws PeerError if there can never be enough.
   */
  charge(chunk: Buffer, signal: AbortSignal): Promise<void> | void {
    const text = chunk.toString('latin1');
    this.endsEvent = this.isEventStream && END_OF_EVENT.test(text);
    const cost = Math.max((this.weight += this.weigher.weigh(text)) - FREE_WEIGHT, 0) * COPIES;
    if (cost > this.memory.share.capacity) {
      throw new PeerError('broken', 'The answer takes more memory than the MEMORY_LIMIT of this replica allows');
    }
    if (cost > 0) return overdrawWhenPossible(this.memory, cost - this.memory.amount, 'reply', () => !signal.aborted);
  }

  /** The reader is done with the chunk, and so with any event that it ended. */
  consumed(): void {
    if (this.endsEvent) this.memory.shrinkTo((this.weight = 0));
  }

  release(): void {
    this.memory.release();
  }
}
