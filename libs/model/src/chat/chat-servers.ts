import type { LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { Settings } from '#config';
import type { StreamPart } from '../calls/answer-stream.js';
import { askModel } from '../calls/ask-model.js';
import { type Answer, textOf } from '../contract/answer.js';
import { isStrict } from '../contract/json-schema.js';
import { ModelError } from '../contract/model-error.js';
import type { Meter } from '../usage/meters.js';
import { chatEndpoint, fallbackEndpoint, lengthIn } from '../vendors/endpoints.js';
import { ModelServer } from '../vendors/model-server.js';
import type { Prompt } from './prompt.js';
import { Thoughts } from './thoughts.js';

export interface ChatRequest extends Pick<
  LanguageModelV3CallOptions,
  'prompt' | 'responseFormat' | 'tools' | 'toolChoice'
> {
  options: Prompt;
  meter: Meter;
  /** Throws a `ModelError` for an answer that is of no use. */
  check(answer: Answer): void;
  onPart?: (part: StreamPart) => void;
}

/** The configured chat model, and its fallback. */
export class ChatServers {
  readonly thoughts: Thoughts;
  private readonly first?: ModelServer;
  private readonly second?: ModelServer;

  constructor(private readonly settings: Settings) {
    const [first, second] = [chatEndpoint(settings), fallbackEndpoint(settings)];
    this.first = first && new ModelServer(first, settings);
    this.second = second ? new ModelServer(second, settings) : this.first;
    const hasTemplates = [first?.vendor, second?.vendor].includes('compatible');
    this.thoughts = new Thoughts(hasTemplates || settings.MODEL_THINKS_FIRST === true, settings.MODEL_THINKS_FIRST);
  }

  get configured(): boolean {
    return this.first !== undefined;
  }

  lengthOf({ maxTokens }: Prompt, server = this.first): number {
    return maxTokens ?? lengthIn(server?.endpoint.extraBody) ?? this.settings.MODEL_MAX_TOKENS;
  }

  /** The fallback is not asked once text has gone out, since two answers would be spliced. */
  async ask(request: ChatRequest): Promise<Answer> {
    const { MODEL_NAME, MODEL_FALLBACK_NAME } = this.settings;
    if (!this.first) throw new ModelError('No model is configured');
    let hasSpoken = false;
    const onPart = (part: StreamPart): void => {
      hasSpoken ||= part.type === 'text-delta' && part.delta !== '';
      request.onPart!(part);
    };
    try {
      return await this.askOne(this.first, request.options.model ?? MODEL_NAME, {
        ...request,
        onPart: request.onPart && onPart,
      });
    } catch (error) {
      if (!(error instanceof ModelError) || !MODEL_FALLBACK_NAME || hasSpoken) throw error;
      return this.askOne(this.second!, MODEL_FALLBACK_NAME, request);
    }
  }

  private async askOne(server: ModelServer, name: string, request: ChatRequest): Promise<Answer> {
    const { options, meter, onPart, prompt, responseFormat, tools, toolChoice } = request;
    const { vendor, apiKey } = server.endpoint;
    const schema = responseFormat?.type === 'json' ? responseFormat.schema : undefined;
    const strictJsonSchema = schema !== undefined && isStrict(schema);
    const params: LanguageModelV3CallOptions = {
      prompt,
      responseFormat,
      tools,
      toolChoice,
      maxOutputTokens: this.lengthOf(options, server),
      // Reasoning models refuse a temperature, and the name of a deployment need not show that it is one.
      temperature: options.temperature ?? this.settings.MODEL_TEMPERATURE ?? (vendor === 'compatible' ? 0 : undefined),
      abortSignal: options.signal,
      // A rerun sends the thoughts back itself, and must not depend on how long the vendor keeps them.
      providerOptions: { openai: { store: false, strictJsonSchema }, openaiCompatible: { strictJsonSchema } },
    };
    const model = (await server.provider()).languageModel(name);
    const { providerName } = server;
    // Tells the filter of thoughts whose text follows.
    onPart?.({ type: 'response-metadata', modelId: name });
    const answer = await askModel(model, params, { meter, onPart, apiKey, providerName, timeoutMs: options.timeoutMs });
    request.check(answer);
    this.thoughts.learn(name, textOf(answer), responseFormat?.type === 'json');
    return answer;
  }
}
