import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Middleware } from '@ai-sdk/provider';
import type { StreamPart } from '../calls/answer-stream.js';
import { askModel } from '../calls/ask-model.js';
import { recordedAnswer } from '../calls/recorded-answer.js';
import { streamOf } from '../calls/streaming.js';
import type { DurableTask } from '../contract/durable-task.js';
import { meterOf } from '../usage/meters.js';
import { LoopKeys } from './loop-keys.js';

/**
 * AI SDK middleware that makes each answer of a model a step of the task, within the caller's budgets. A rerun gets the
 * recorded answers, with the same tool calls, and pays for none again.
 *
 * @example
 * const model = wrapLanguageModel({ model: openai('gpt-5'), middleware: durable(task, 'loop') });
 */
export function durable(task: DurableTask, key: string): LanguageModelV3Middleware {
  const meter = meterOf(task);
  if (!meter) throw new TypeError("durable() takes the task that a skill's method was given");
  const keys = LoopKeys.of(task);

  const answer = async (
    model: LanguageModelV3,
    params: LanguageModelV3CallOptions,
    stream?: { onPart: (part: StreamPart) => void; left: AbortSignal },
  ) => {
    const turn = keys.nextTurn(key, params.prompt);
    const abortSignal = AbortSignal.any([task.signal, params.abortSignal ?? [], stream?.left ?? []].flat());
    const ask = async () =>
      keys.register(turn, await askModel(model, { ...params, abortSignal }, { meter, onPart: stream?.onPart }));
    return keys.register(turn, await recordedAnswer(task, turn.key, ask, stream?.onPart));
  };

  return {
    specificationVersion: 'v3',
    wrapGenerate: async ({ model, params }) => ({ ...(await answer(model, params)), warnings: [] }),
    // A failure breaks the stream. As an error part it would end `textStream` quietly, and half a text would pass.
    wrapStream: async ({ model, params }) => ({
      stream: streamOf<StreamPart>((onPart, left) => {
        onPart({ type: 'stream-start', warnings: [] });
        return answer(model, params, { onPart, left });
      }),
    }),
  };
}
