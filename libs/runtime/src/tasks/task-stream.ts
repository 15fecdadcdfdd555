import type { RequestMemory } from '#capacity';
import { stateOf, type StreamResponse, type TaskState } from '#protocol';
import type { Follower } from '../log/follower.js';
import { eventOf, type TaskRecord } from '../log/task-record.js';

export interface NumberedEvent<Event> {
  /** The place in the task's log that the reader has reached with this event. */
  id: number;
  event: Event;
}

/** Reads no faster than it is pulled. Whoever gets one closes it, also without having read it. */
export interface EventStream<Event = unknown> extends AsyncIterable<NumberedEvent<Event>> {
  close(): void;
}

export type TaskStream = EventStream<StreamResponse>;

/** The record as it is now, then what the follower brings, until the state is one at which the stream `ends`. */
export function streamOf(
  record: TaskRecord,
  follower: Follower,
  ends: (state: TaskState) => boolean,
  memory?: RequestMemory,
  historyLength?: number,
): TaskStream {
  const { row, state } = record;
  let snapshot: NumberedEvent<StreamResponse> | undefined = {
    id: record.seq,
    event: { task: record.toTask(historyLength) },
  };
  return {
    close: () => follower.close(),
    async *[Symbol.asyncIterator]() {
      try {
        if (snapshot) yield snapshot;
        snapshot = undefined;
        memory?.unloaded();
        if (ends(state)) return;
        for await (const { seq, entry } of follower) {
          const event = eventOf(row, entry);
          if (!event) continue;
          yield { id: seq, event };
          if ('statusUpdate' in event && ends(stateOf(event.statusUpdate.status.state))) return;
        }
      } finally {
        follower.close();
      }
    },
  };
}

export function streamOfOne(event: NumberedEvent<StreamResponse>): TaskStream {
  return {
    close() {},
    async *[Symbol.asyncIterator]() {
      yield event;
    },
  };
}
