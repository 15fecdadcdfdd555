import type { LanguageModelV3, LanguageModelV3CallOptions, TypeValidationError } from '@ai-sdk/provider';
import type { Answer } from '../contract/answer.js';
import { ModelError } from '../contract/model-error.js';
import type { Grant } from '../usage/ledger.js';
import type { Meter } from '../usage/meters.js';
import { addedThinkingTokens, likelyTokens, mostTokens } from '../usage/token-counts.js';
import { AnswerCollector, type StreamPart } from './answer-stream.js';
import { meteredCall, type Try } from './metered-call.js';

export interface Asking {
  meter: Meter;
  timeoutMs?: number;
  providerName?: string;
  apiKey?: string;
  /** Has the answer streamed, and gets its text and thoughts as they come. */
  onPart?: (part: StreamPart) => void;
}

/** The words that OpenAI-compatible servers have for a model's own end, such as `eos_token` and `end_turn`. */
const OWN_END = /^(stop|eos|end)/i;

/** Asks any model of the AI SDK for one answer. An answer that broke off is a `ModelError`. */
export async function askModel(
  model: LanguageModelV3,
  params: LanguageModelV3CallOptions,
  asking: Asking,
): Promise<Answer> {
  const { meter, onPart, apiKey, timeoutMs = meter.settings.MODEL_TIMEOUT } = asking;
  const thinking = addedThinkingTokens(model.provider, params.providerOptions);
  const request = {
    operation: 'chat' as const,
    provider: asking.providerName ?? model.provider.split('.')[0]!,
    model: model.modelId,
    attributes: {
      'gen_ai.request.max_tokens': params.maxOutputTokens,
      'gen_ai.request.temperature': params.temperature,
      'gen_ai.request.stream': onPart && true,
      'gen_ai.output.type': params.responseFormat?.type,
    },
    most: {
      inputTokens: mostTokens(params),
      outputTokens: (params.maxOutputTokens ?? meter.settings.MODEL_MAX_TOKENS) + thinking,
    },
    signal: params.abortSignal,
  };
  let shortfall: Grant['shortfall'];
  const answer = await meteredCall({ ...request, meter, timeoutMs, apiKey }, async (attempt) => {
    shortfall = attempt.grant?.shortfall;
    const granted = attempt.grant?.outputTokens;
    if (shortfall && granted! <= thinking) return undefined;
    const sent = {
      ...params,
      abortSignal: attempt.signal,
      maxOutputTokens: granted === undefined ? params.maxOutputTokens : granted - thinking,
    };
    const whole = storable(onPart ? await streamed(model, sent, attempt, onPart) : await model.doGenerate(sent), sent);
    attempt.received(() => whole);
    const { unified, raw } = whole.finishReason;
    const isUnexplained = unified === 'other' && (raw ? !OWN_END.test(raw) : onPart !== undefined);
    if (unified === 'error' || isUnexplained) throw new ModelError("The model's answer broke off", raw);
    return whole;
  });
  // No call was made if the budget left room for thoughts alone.
  if (!answer || (shortfall && answer.finishReason.unified === 'length')) throw shortfall!();
  return answer;
}

async function streamed(
  model: LanguageModelV3,
  params: LanguageModelV3CallOptions,
  attempt: Try,
  onPart: (part: StreamPart) => void,
): Promise<Answer> {
  const collector = new AnswerCollector(onPart);
  const soFar = () => storable(collector.answer, params);
  for await (const part of (await model.doStream(params)).stream) {
    if (part.type === 'error' && !isFiller(part.error, model)) {
      if ((part.error as Error | undefined)?.name !== 'AI_InvalidResponseDataError') throw part.error;
      throw new ModelError("The model's answer broke off", (part.error as Error).message);
    }
    collector.add(part);
    if (collector.answer.content.length > 0) attempt.received(soFar);
  }
  return collector.answer;
}

/** A chunk of chat completions with no choices, such as a keep-alive. */
function isFiller(error: unknown, model: LanguageModelV3): boolean {
  const { name, value } = (error ?? {}) as Partial<TypeValidationError>;
  const { choices, error: reported } = (value ?? {}) as { choices?: unknown; error?: unknown };
  return name === 'AI_TypeValidationError' && model.provider.endsWith('.chat') && !choices && !reported;
}

/** Leaves out the request and the raw response. Tokens that the server did not count are estimated. */
function storable(answer: Answer, params: LanguageModelV3CallOptions): Answer {
  const { content, finishReason, providerMetadata, response, usage } = answer;
  const counted = (total: number | undefined) => (Number.isSafeInteger(total) && total! > 0 ? total : undefined);
  const written = content.map((part) => ('text' in part ? part.text : 'input' in part ? part.input : '')).join('');
  return {
    content: content.map((part) =>
      part.type === 'file' && typeof part.data !== 'string'
        ? { ...part, data: Buffer.from(part.data).toString('base64') }
        : part,
    ),
    finishReason,
    providerMetadata,
    response: { id: response?.id, modelId: response?.modelId },
    usage: {
      inputTokens: {
        ...usage.inputTokens,
        total: counted(usage.inputTokens.total) ?? likelyTokens([params.prompt, params.tools]),
      },
      outputTokens: {
        ...usage.outputTokens,
        total:
          counted(usage.outputTokens.total) ??
          (written ? Math.min(likelyTokens(written), params.maxOutputTokens ?? Infinity) : 0),
      },
    },
  };
}
