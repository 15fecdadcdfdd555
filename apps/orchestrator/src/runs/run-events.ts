import { Content } from '#agent';
import type { Run, RunEvent } from '#api';
import { isTerminal, stateOf, type TaskStatus } from '#protocol';
import {
  asksCaller,
  type Entry,
  type EventStream,
  type RequestContext,
  statusOf,
  type TaskRecord,
  type TaskService,
  waitingFor,
  waitsLong,
} from '#runtime';
import { invalidRequest } from '../api/validation.pipe.js';
import { type Decision, type Recorded, recordKey, type StepNote, WHOLE } from '../run-state/run-record.js';
import { routingView, runStateOf, runView } from './run-view.js';
import { callView, noteView, waitView } from './step-views.js';

/** A run's log from after the event `after`, and then the whole run, once it has ended or has a question. With `untilWait`, a long wait ends the stream too. */
export async function runEvents(
  tasks: TaskService,
  context: RequestContext,
  id: string,
  after = 0,
  untilWait = false,
  view: (record: TaskRecord) => Run | Promise<Run> = runView,
): Promise<EventStream<RunEvent>> {
  const isLast = (status: TaskStatus) =>
    isTerminal(stateOf(status.state)) || asksCaller(status) || (untilWait && waitsLong(status));
  const { seq, statusSeq, status } = await tasks.read(context, id);
  // The entries that follow a waiting or ended run's status are no events.
  const head = isLast(status) ? statusSeq : seq;
  if (after > seq) throw invalidRequest([{ path: ['Last-Event-ID'], message: 'not an event of this run' }]);
  // A reader who has had everything gets the last event again, and so learns that there is no more.
  const from = after >= head && isLast(status) ? head - 1 : after;
  const log = await tasks.follow(context, id, from);
  return {
    close: () => log.close(),
    async *[Symbol.asyncIterator]() {
      for await (const { seq, entry } of log) {
        // A question before the head has been answered since.
        if (seq >= head && entry.type === 'status' && isLast(statusOf(entry))) {
          const record = await tasks.read(context, id);
          if (record.statusSeq === seq) return yield { id: seq, event: { type: 'run', run: await view(record) } };
          context.memory?.unloaded();
        }
        const event = eventOf(entry);
        if (event) yield { id: seq, event };
      }
    },
  };
}

function eventOf(entry: Entry): RunEvent | undefined {
  switch (entry.type) {
    case 'turn':
      return { type: 'status', state: 'working', text: '' };
    case 'status': {
      const { text } = new Content(entry.message?.parts ?? []);
      const waits = waitingFor(statusOf(entry));
      return { type: 'status', state: runStateOf(entry.state), text, waitingFor: waits.length > 0 ? waits : undefined };
    }
    case 'artifact':
      return { type: 'artifact', artifact: entry.artifact, append: !!entry.append, lastChunk: !!entry.lastChunk };
    case 'call':
      return { type: 'step', step: callView(entry.call) };
    case 'step':
      return recordedEvent(entry.key, entry.value);
    default:
      return undefined;
  }
}

function recordedEvent(key: string, value: unknown): RunEvent | undefined {
  if (key === recordKey('routing') || key === recordKey('plan'))
    return { type: 'routing', routing: routingView(value as Decision) };
  const id = key.slice(key.indexOf(':') + 1);
  if (key === recordKey('waiting', id)) return { type: 'step', step: waitView(id, value as Recorded['waiting']) };
  if (key === recordKey('waited', id))
    return { type: 'step', step: waitView(id, undefined, value as Recorded['waited']) };
  if (key !== recordKey('note', id)) return undefined;
  const note = value as StepNote;
  // Items, and a call that failed, have events of their own.
  const isTold = note.kind === 'repeated' ? note.items > 0 : note.kind === 'failed' && note.error.agent !== undefined;
  return id === WHOLE || isTold ? undefined : { type: 'step', step: noteView(id, note) };
}
