import type { RequestMemory } from '#capacity';
import type { TaskRow } from '#persistence';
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

export function eventStream<Event>(events: AsyncIterator<NumberedEvent<Event>>, close: () => void): EventStream<Event> {
  return { close, [Symbol.asyncIterator]: () => events };
}

/** The record as it is now, then what the follower brings, until the state is one at which the stream `ends`. */
export function streamOf(
  record: TaskRecord,
  follower: Follower,
  ends: (state: TaskState) => boolean,
  memory?: RequestMemory,
  historyLength?: number,
): TaskStream {
  const snapshot = [{ id: record.seq, event: { task: record.toTask(historyLength) } }];
  const events = eventsAfter(snapshot, record.row, record.state, follower, ends, memory);
  return eventStream(events, () => follower.close());
}

export function streamOfOne(event: NumberedEvent<StreamResponse>): TaskStream {
  return eventStream(only(event), () => {});
}

/** The snapshot is taken out of its list, so that a stream which stays open does not keep it. */
async function* eventsAfter(
  snapshot: NumberedEvent<StreamResponse>[],
  row: TaskRow,
  state: TaskState,
  follower: Follower,
  ends: (state: TaskState) => boolean,
  memory?: RequestMemory,
): AsyncGenerator<NumberedEvent<StreamResponse>> {
  try {
    yield snapshot.pop()!;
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
}

async function* only<Value>(value: Value): AsyncGenerator<Value> {
  yield value;
}
