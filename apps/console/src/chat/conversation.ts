import type { Part, Routing, Run, RunEvent } from '#api';
import { isWaiting } from '#protocol/states';
import { api } from '../api/http.js';
import { followRun } from '../api/run-events.js';
import { session } from '../session/session.js';
import { Store } from '../store.js';

/** One message of the user's, and what has come back for it. */
export interface Turn {
  text: string;
  files: Part[];
  taskId?: string;
  routing?: Routing;
  progress?: string;
  /** The text that has streamed in, by artifact. */
  drafts: Record<string, string>;
  /** Set once the run has ended or has a question. */
  run?: Run;
  lastEventId?: string;
  problem?: string;
}

export const conversation = new Store<Turn[]>([]);
session.subscribe(() => conversation.set([]));

export const isUnderWay = (turn?: Turn) => turn !== undefined && !turn.run && !turn.problem;

/** Sends a request, or the answer if the last run has a question. */
export async function say(text: string, files: Part[] = []): Promise<void> {
  const earlier = conversation.value;
  const previous = earlier.findLast(({ run }) => run);
  const asking = isWaiting(previous?.run?.state) ? previous : undefined;
  const turn: Turn = { text, files, drafts: {} };
  conversation.set([...earlier, turn]);
  await track(turn, asking?.lastEventId, async () => {
    const body = { text, files, taskId: asking?.taskId, contextId: previous?.run?.contextId, wait: false };
    try {
      return await api<Run>('ask', { body });
    } catch (error) {
      // The question may have been settled elsewhere. Then the next message must not go to it too.
      if (asking) asking.run = await api<Run>(`runs/${asking.taskId}`).catch(() => asking.run);
      throw error;
    }
  });
}

export async function cancel(turn: Turn): Promise<void> {
  update(turn, { run: await api<Run>(`runs/${turn.taskId}/cancel`, { method: 'POST' }) });
}

async function track(turn: Turn, after = '0', start: () => Promise<Run>): Promise<void> {
  try {
    const { taskId } = await start();
    update(turn, { taskId });
    turn.lastEventId = await followRun(taskId, after, (event) => update(turn, changeBy(event, turn)));
  } catch (error) {
    update(turn, { problem: (error as Error).message });
  }
}

function update(turn: Turn, change: Partial<Turn>): void {
  Object.assign(turn, change);
  conversation.set(conversation.value);
}

function changeBy(event: RunEvent, { drafts }: Turn): Partial<Turn> {
  switch (event.type) {
    case 'routing':
      return { routing: event.routing };
    case 'status':
      return event.text ? { progress: event.text } : {};
    case 'step':
      return event.step.state === 'working' ? { progress: `${event.step.agent} is working` } : {};
    case 'artifact': {
      const { artifactId, parts } = event.artifact;
      const before = event.append ? (drafts[artifactId] ?? '') : '';
      return { drafts: { ...drafts, [artifactId]: before + parts.map(({ text }) => text ?? '').join('') } };
    }
    case 'run':
      return { run: event.run };
  }
}
