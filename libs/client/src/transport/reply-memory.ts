import {
  type FairShare,
  JsonWeigher,
  KeyWeigher,
  OBJECT_WEIGHT,
  overdrawWhenPossible,
  type Reservation,
  turnForLargeWork,
  weighStructure,
} from '#capacity';
import { AnswerTooLarge } from '#registry';

/** A reply is held as bytes, as text and parsed, and is then copied into its task's log. */
const COPIES = 4;
/** So much of a document or an event is its envelope, or is covered by what its task was charged. */
const FREE_WEIGHT = 1536;
const END_OF_EVENT = /\n\r?\n/g;
/** A protocol buffer's decoder makes a message for each object, and then its JSON form. */
const DECODER_COPIES = 2;
const [FIRST_FIELDS, FIELDS_GROWTH] = [8192, 4];
/** A tag and a length, of one byte each. */
const SHORTEST_FIELD = 2;

/** For a reply that no task pays for, such as a card. */
export function openForPeer(budget: FairShare, origin: string): Reservation {
  return budget.open({ tenant: 'rookery:peers', subject: origin });
}

/** Charges a peer's reply as it arrives, by what it will weigh once parsed. The events of a stream add up, as its answer does. */
export class ReplyMemory {
  private readonly weigher = new JsonWeigher();
  /** What the rest of the current document or event may still weigh for free. */
  private free = FREE_WEIGHT;

  constructor(
    private readonly memory: Reservation,
    private readonly isEventStream = false,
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
    return this.grow(cost, signal);
  }

  /**
   * Decodes a protocol buffer of `length` bytes. Its weight is known only then, so an object is charged for each field
   * that `decodeWithin` may read. That gives nothing if there are more, and is tried again with a higher limit.
   * @throws AnswerTooLarge if there can never be enough room.
   */
  async decode<Message>(
    length: number,
    decodeWithin: (fields: number) => Message | undefined,
    signal: AbortSignal,
  ): Promise<Message> {
    for (let [fields, charged] = [FIRST_FIELDS, 0]; ; fields *= FIELDS_GROWTH) {
      const most = costOf(length + Math.min(fields, length / SHORTEST_FIELD) * OBJECT_WEIGHT, DECODER_COPIES);
      await this.grow(most - charged, signal);
      charged = most;
      if (fields > FIRST_FIELDS) await turnForLargeWork();
      if (this.memory.released) throw new Error('The reply is no longer wanted');
      signal.throwIfAborted();
      const message = decodeWithin(fields);
      if (message === undefined) continue;
      const more = costOf(length + weighStructure(message, new KeyWeigher()), COPIES) - charged;
      if (more < 0) this.memory.shrinkTo(this.memory.amount + more);
      else await this.grow(more, signal);
      return message;
    }
  }

  /**
   * Charges `cost` more, and gives a promise if it must wait for room.
   * @throws AnswerTooLarge if there can never be enough.
   */
  grow(cost: number, signal: AbortSignal): Promise<void> | void {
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

function costOf(weight: number, copies: number): number {
  return Math.max(weight - FREE_WEIGHT, 0) * copies;
}
