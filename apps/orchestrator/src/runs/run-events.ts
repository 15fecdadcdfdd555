import { Content } from '#agent';
import type { RunEvent } from '#api';
import { isAtRest } from '#protocol';
import type { Entry, EventStream, RequestContext, TaskService } from '#runtime';
import { invalidRequest } from '../api/validation.pipe.js';
import { type Decision, recordKey, type StepNote, WHOLE } from '../run-state/run-record.js';
import { routingView, runStateOf, runView } from './run-view.js';
import { callView, noteView } from './step-views.js';

/** A run's log from after the event `after`, and then the whole run, once it has ended or has a question. */
export async function runEvents(
  tasks: TaskService,
  context: RequestContext,
  id: string,
  after = 0,
): Promise<EventStream<RunEvent>> {
  const { seq, statusSeq, state } = await tasks.read(context, id);
  // The entries that follow a waiting or ended run's status are no events.
  const head = isAtRest(state) ? statusSeq : seq;
  if (after > seq) throw invalidRequest([{ path: ['Last-Event-ID'], message: 'not an event of this run' }]);
  // A reader who has had everything gets the last event again, and so learns that there is no more.
  const from = after >= head && isAtRest(state) ? head - 1 : after;
  const log = await tasks.follow(context, id, from);
  return {
    close: () => log.close(),
    async *[Symbol.asyncIterator]() {
      for await (const { seq, entry } of log) {
        // A question before the head has been answered since.
        if (seq >= head && entry.type === 'status' && isAtRest(entry.state)) {
          const record = await tasks.read(context, id);
          if (record.statusSeq === seq) return yield { id: seq, event: { type: 'run', run: runView(record) } };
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
    case 'status':
      return { type: 'status', state: runStateOf(entry.state), text: new Content(entry.message?.parts ?? []).text };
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
  if (!key.startsWith(recordKey('note'))) return undefined;
  const [id, note] = [key.slice(recordKey('note').length), value as StepNote];
  // Items, and a call that failed, have events of their own.
  const isTold = note.kind === 'repeated' ? note.items > 0 : note.kind === 'failed' && note.error.agent !== undefined;
  return id === WHOLE || isTold ? undefined : { type: 'step', step: noteView(id, note) };
}
