import { Semaphore } from 'async-mutex';
import { type Content, type TaskContext, TaskFailure } from '#agent';
import { overdrawWhenPossible, type Reservation, weighJson, weighStructure } from '#capacity';
import { JsonText } from '#protocol';
import { TaskReader } from '#runtime';

/** A request is made only when its turn comes, so a wide fan-out holds few at once. */
export type LazyRequest = () => Content | Promise<Content>;

export interface Admitted {
  request: Content;
  /** Lets the next request into the lane. */
  leave: () => void;
  /** Also gives the memory back. */
  release: () => void;
}

interface Lane {
  entrance: Semaphore;
  held: number;
  onLeave?: () => void;
}

/** A value is held as JSON, in the form that expressions read, and as the text that is sent or recorded. */
const COPIES = 3;
/** A result's objects are held as they are, and twice as the Maps that expressions read, which take three times as much. */
const STRUCTURE_COPIES = 6;
/** So much is covered by what the run's task was charged. */
const FREE_WEIGHT = 1024;
/** What the requests under way in one lane may take. It is fixed, so that every execution lets the same ones in. */
const LANE_BYTES = 32 * 1024 * 1024;

/** Charges what a run computes, which its log does not hold, to the memory budget. */
export class RunMemory {
  private readonly lanes = new Map<unknown, Lane>();
  private reservation?: Reservation;

  constructor(private readonly task: TaskContext<unknown>) {}

  /** Makes a request once its lane has room. Work in a lane must never wait for more work in the same lane. */
  async admit(name: 'calls' | number, make: LazyRequest): Promise<Admitted> {
    const lane = this.lanes.get(name) ?? { entrance: new Semaphore(1), held: 0 };
    this.lanes.set(name, lane);
    const [, letNextIn] = await lane.entrance.acquire();
    try {
      while (lane.held >= LANE_BYTES) await new Promise<void>((resolve) => (lane.onLeave = resolve));
      const { request, cost } = await this.makeCharged(make);
      let inLane = cost;
      lane.held += inLane;
      const leave = (): void => {
        lane.held -= inLane;
        inLane = 0;
        lane.onLeave?.();
      };
      const release = (): void => {
        leave();
        this.reservation?.shrinkTo(this.reservation.amount - cost);
      };
      return { request, leave, release };
    } finally {
      letNextIn();
    }
  }

  /** For a result that later steps may read. The text and keys of one that is `logged` are shared with the log. */
  keep(result: Content, logged = false): Content {
    const cost = logged ? Math.max(weighStructure(result.parts) - FREE_WEIGHT, 0) * STRUCTURE_COPIES : costOf(result);
    if (cost > 0) this.memoryFor(cost).force(cost);
    return result;
  }

  /** A request that finds no room is dropped while it waits, and made again. */
  private async makeCharged(make: LazyRequest): Promise<{ request: Content; cost: number }> {
    let request: Content | undefined = await make();
    const cost = costOf(request);
    if (cost === 0 || this.memoryFor(cost).tryOverdraw(cost, 'run')) return { request, cost };
    request = undefined;
    const { task } = this;
    await task.keepAwake(() => overdrawWhenPossible(this.memoryFor(cost), cost, 'run', () => !task.signal.aborted));
    return { request: await make(), cost };
  }

  private memoryFor(cost: number): Reservation {
    if (!this.reservation) {
      const reservation = (this.reservation = TaskReader.memoryOf(this.task).openPart());
      if (this.task.signal.aborted) reservation.release();
      else this.task.signal.addEventListener('abort', () => reservation.release());
    }
    if (this.reservation.canEverGrow(cost)) return this.reservation;
    throw new TaskFailure("The run holds more data than the orchestrator's MEMORY_LIMIT allows", {
      code: 'too_much_data',
    });
  }
}

function costOf({ parts }: Content): number {
  return Math.max(weighJson(new JsonText(parts)) - FREE_WEIGHT, 0) * COPIES;
}
