/** Reads a foreign agent's stream to the end of its answer, which may be later than A2A says. */
import { hasContent, joinMessages, type Message, type StreamResponse, type Task, WIRE_STATES } from '#protocol';
import { PeerError } from '#registry';
import { afterStart } from '../transport/failures.js';

/** How long a stream that is left open after `completed` may take to send an artifact that comes late. */
const LATE_ARTIFACT_MS = 250;

interface Source {
  stream: AsyncIterator<StreamResponse>;
  /** The task as the agent has stored it. */
  stored: (id: string) => Promise<Task>;
  /** How long a stream that is left open after a piece of its answer may take to send the next. */
  silenceMs: number;
}

/**
 * Yields a message only when no more of it can come, and `completed` only after everything that belongs to the answer.
 * The caller closes the connection.
 */
export async function* wholeAnswer({ stream, stored, silenceMs }: Source): AsyncGenerator<StreamResponse> {
  const messages: Message[] = [];
  let task: { taskId: string; contextId: string } | undefined;
  let answered = false;
  let spoke = false;

  /** Messages that a task's events follow were said while it worked. */
  function* asProgress(): Generator<StreamResponse> {
    if (!task) return;
    for (const message of messages.splice(0)) {
      yield { statusUpdate: { ...task, status: { state: WIRE_STATES.working, message } } };
    }
  }

  for (;;) {
    let event: StreamResponse | undefined;
    try {
      event = await nextOf(stream, !task && messages.length === 1 ? silenceMs : undefined);
    } catch (error) {
      yield* asProgress();
      throw error;
    }
    if (!event) break;
    spoke ||= hasContent(('message' in event ? event.message : statusOf(event)?.message)?.parts);
    if ('message' in event) {
      if (event.message.role === 'ROLE_AGENT') messages.push(event.message);
      continue;
    }
    const isFirst = !task;
    task = taskOf(event);
    // Under 0.3, a stream may open with an update.
    if (isFirst && (!('task' in event) || messages.length > 0)) {
      yield { task: { id: task.taskId, contextId: task.contextId, status: { state: WIRE_STATES.working } } };
    }
    yield* asProgress();
    answered ||= givesAnswer(event);
    if (statusOf(event)?.state !== WIRE_STATES.completed) {
      yield event;
      continue;
    }
    const late = yield* lateArtifacts(stream, silenceMs, answered || spoke);
    const snapshot =
      answered || late
        ? undefined
        : await stored(task.taskId).catch((error: unknown) => {
            // The task has completed, so only a look that may succeed later is worth failing for.
            if (!spoke && error instanceof PeerError && (error.kind === 'busy' || error.kind === 'broken'))
              throw afterStart(error);
            return undefined;
          });
    const isRicher = snapshot && (givesAnswer({ task: snapshot }) || !('task' in event));
    yield isRicher && snapshot.status.state === WIRE_STATES.completed ? { task: snapshot } : event;
    return;
  }
  const last = messages.at(-1);
  if (last) yield { message: { ...last, parts: joinMessages(messages) } };
}

/** What follows `completed`, and whether there was any. A failure here counts only if it may have cut the answer. */
async function* lateArtifacts(
  stream: AsyncIterator<StreamResponse>,
  silenceMs: number,
  hasAnswer: boolean,
): AsyncGenerator<StreamResponse, boolean> {
  let [found, unfinished] = [false, false];
  try {
    for (let event; (event = await nextOf(stream, unfinished ? silenceMs : LATE_ARTIFACT_MS));) {
      if (!('artifactUpdate' in event)) continue;
      found ||= givesAnswer(event);
      unfinished = !event.artifactUpdate.lastChunk;
      yield event;
    }
  } catch (error) {
    if (unfinished || !(found || hasAnswer)) throw error;
  }
  return found;
}

/** Gives nothing at the end of the stream, or after that much silence. */
async function nextOf(stream: AsyncIterator<StreamResponse>, silenceMs?: number): Promise<StreamResponse | undefined> {
  const next = stream.next().then((result) => (result.done ? undefined : result.value));
  if (silenceMs === undefined) return next;
  let timer: NodeJS.Timeout | undefined;
  // An event that arrived while this process was busy is read before the immediate.
  const silence = new Promise<undefined>(
    (resolve) => (timer = setTimeout(() => setImmediate(resolve, undefined), silenceMs)),
  );
  return Promise.race([next, silence]).finally(() => clearTimeout(timer));
}

type TaskEvent = Exclude<StreamResponse, { message: Message }>;

function taskOf(event: TaskEvent) {
  if ('task' in event) return { taskId: event.task.id, contextId: event.task.contextId };
  const { taskId, contextId } = 'statusUpdate' in event ? event.statusUpdate : event.artifactUpdate;
  return { taskId, contextId };
}

function statusOf(event: TaskEvent) {
  return 'task' in event ? event.task.status : 'statusUpdate' in event ? event.statusUpdate.status : undefined;
}

function givesAnswer(event: TaskEvent): boolean {
  if ('artifactUpdate' in event) return hasContent(event.artifactUpdate.artifact.parts);
  if ('task' in event && event.task.artifacts?.some(({ parts }) => hasContent(parts))) return true;
  const status = statusOf(event);
  return status?.state === WIRE_STATES.completed && hasContent(status.message?.parts);
}
