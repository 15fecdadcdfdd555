import { z } from 'zod';
import type { TaskStep } from '#api';
import { isTerminal, isWaiting } from '#protocol';
import { isUndoKey, type ReplayEntry, type StoredError, type TaskRecord } from '#runtime';

const tokens = z.object({ total: z.int().default(0) }).transform(({ total }) => total);
/** A model's turn is a step whose result is the model's answer. */
const modelAnswer = z.object({
  content: z.array(z.object({ type: z.string(), toolName: z.string().optional() })),
  usage: z.object({ inputTokens: tokens, outputTokens: tokens }),
});
const thrown = z.object({
  /** A model's error has what the vendor said. */
  reason: z.string().optional().catch(undefined),
  message: z.string().catch(''),
  details: z.object({ code: z.string() }).optional().catch(undefined),
});

/** All that a task recorded, folded into one item for each step, wait and call. */
export function taskSteps({ replayEntries, inherited, state }: TaskRecord): TaskStep[] {
  const steps = new Map<string, TaskStep>();
  replayEntries.forEach((entry, position) => {
    if (entry.type === 'caught') return;
    const key = entry.type === 'call' ? entry.call.key : entry.key;
    const step = steps.get(key) ?? { key, ...kindOf(key, steps), state: 'working', tries: 0 };
    const isInherited = position < (inherited?.entries.length ?? 0);
    steps.set(key, { ...step, ...changeBy(entry, step), inherited: isInherited || undefined });
  });
  const isOpen = (step: TaskStep) => step.state === 'working' || step.state === 'waiting';
  return Array.from(steps.values(), (step) =>
    isTerminal(state) && isOpen(step) && step.kind !== 'undo' ? { ...step, state: 'canceled' } : step,
  );
}

/** A tool call's key is that of the model's turn, and its place there. */
function kindOf(key: string, earlier: Map<string, TaskStep>): Pick<TaskStep, 'kind' | 'tool'> {
  if (isUndoKey(key)) return { kind: 'undo' };
  const [, turn = key, place] = /^(.*)\/(\d+)$/.exec(key) ?? [];
  const calls = modelAnswer
    .safeParse(earlier.get(turn)?.value)
    .data?.content.filter(({ type }) => type === 'tool-call');
  const tool = calls?.[Number(place) - 1]?.toolName;
  return tool === undefined ? { kind: 'step' } : { kind: 'tool', tool };
}

/** Fields are picked one by one, since a wait's entry also holds the secret of its callback. */
function changeBy(entry: Exclude<ReplayEntry, { type: 'caught' }>, step: TaskStep): Partial<TaskStep> {
  switch (entry.type) {
    case 'step-started':
      return { state: 'working', within: entry.within, startedAt: step.startedAt ?? entry.startedAt };
    case 'step':
    case 'step-failed': {
      const tried = {
        within: entry.within,
        tries: step.tries + 1,
        startedAt: step.startedAt ?? entry.startedAt,
        endedAt: entry.at,
      };
      if (entry.type === 'step-failed') return { ...tried, state: 'failed', error: errorOf(entry.error) };
      const usage = modelAnswer.safeParse(entry.value).data?.usage;
      return {
        ...tried,
        kind: usage ? 'model' : step.kind,
        state: 'completed',
        error: undefined,
        value: entry.value,
        usage,
      };
    }
    case 'wait':
      return { kind: entry.kind, state: 'waiting', tries: 1, startedAt: entry.at, until: entry.until };
    case 'resolved':
      return {
        state: entry.event || step.kind === 'sleep' ? 'completed' : 'expired',
        endedAt: entry.at,
        value: entry.event?.value,
      };
    case 'answer':
      return { kind: 'question', state: 'completed', tries: 1, endedAt: entry.at, value: entry.message.parts };
    case 'call': {
      const { state, within, attempts, error, parts } = entry.call;
      return {
        kind: step.kind === 'undo' ? 'undo' : 'call',
        state: isWaiting(state) ? 'waiting' : (state as TaskStep['state']),
        within,
        tries: attempts.length,
        startedAt: attempts[0]?.startedAt,
        endedAt: attempts.at(-1)?.endedAt,
        error: error && { code: error.code, message: error.message },
        value: parts,
      };
    }
  }
}

function errorOf({ classes, value }: StoredError): TaskStep['error'] {
  const { message = JSON.stringify(value) ?? '', details, reason } = (classes && thrown.safeParse(value).data) ?? {};
  return { code: details?.code ?? classes?.[0] ?? 'error', message: reason ? `${message}: ${reason}` : message };
}
