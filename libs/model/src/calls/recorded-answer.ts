import { type Answer, tokens } from '../contract/answer.js';
import type { DurableTask } from '../contract/durable-task.js';
import { ModelError } from '../contract/model-error.js';
import { partsOf, type StreamPart } from './answer-stream.js';

/** How release 0.1 recorded a turn of its tool loop. Null stood for a model that had failed. */
type TextAndCalls = { text: string; calls: { id: string; name: string; arguments: string }[] } | null;

/**
 * Asks as the step `key`, or gives what that step recorded. Either way `onPart` gets the whole stream. The step is no
 * effect, and its commit is not waited for: the step of a tool that acts on the answer waits for it.
 */
export async function recordedAnswer(
  task: DurableTask,
  key: string,
  ask: () => Promise<Answer>,
  onPart?: (part: StreamPart) => void,
): Promise<Answer> {
  let asked = false;
  const work = () => ((asked = true), ask());
  const stored = (await task.step(key, work, { effects: 'none' })) as Answer | TextAndCalls;
  if (!stored) throw new ModelError('The model gave no answer');
  const answer = 'content' in stored ? stored : answerOf(stored);
  if (onPart) for (const part of partsOf(answer, asked)) onPart(part);
  return answer;
}

function answerOf({ text, calls }: NonNullable<TextAndCalls>): Answer {
  return {
    content: [
      ...(text ? [{ type: 'text' as const, text }] : []),
      ...calls.map((call) => ({
        type: 'tool-call' as const,
        toolCallId: call.id,
        toolName: call.name,
        input: call.arguments,
      })),
    ],
    finishReason: { unified: calls.length > 0 ? 'tool-calls' : 'stop', raw: undefined },
    usage: tokens(),
  };
}
