import { JsonWeigher, overdrawWhenPossible, type Reservation } from '#capacity';
import { AnswerTooLarge } from '#registry';

/** A reply is held as bytes, as text and parsed, and is then copied into its task's log. */
const COPIES = 4;
/** So much of a document or an event is its envelope, or is covered by what its task was charged. */
const FREE_WEIGHT = 1536;
const END_OF_EVENT = /\n\r?\n/g;

/** Charges a peer's reply as it arrives, by what it will weigh once parsed. The events of a stream add up, as its answer does. */
export class ReplyMemory {
  private readonly weigher = new JsonWeigher();
  /** What the rest of the current document or event may still weigh for free. */
  private free = FREE_WEIGHT;

  constructor(
    private readonly memory: Reservation,
    private readonly isEventStream: boolean,
  ) {}

  /**
   * Before the reader gets a chunk. Gives a promise if it must wait for room.
   * @throws AnswerTooLarge if there can never be enough.
   */
  charge(chunk: Buffer, signal: AbortSignal): Promise<void> | void {
    const text = chunk.toString('latin1');
    let [weight, from] = [0, 0];
    for (const end of this.isEventStream ? text.matchAll(END_OF_EVENT) : []) {
      weight += this.weighBeyondFree(text.slice(from, (from = end.index + end[0].length)));
      this.free = FREE_WEIGHT;
    }
    const cost = (weight + this.weighBeyondFree(text.slice(from))) * COPIES;
    if (cost === 0) return;
    if (!this.memory.canEverGrow(cost)) throw new AnswerTooLarge();
    return overdrawWhenPossible(this.memory, cost, 'reply', () => !signal.aborted);
  }

  private weighBeyondFree(piece: string): number {
    const beyond = this.weigher.weigh(piece) - this.free;
    this.free = Math.max(-beyond, 0);
    return Math.max(beyond, 0);
  }
}
