import { Injectable, Logger } from '@nestjs/common';
import type { ChatCompletionCreateParamsBase } from 'openai/resources/chat/completions';
import type { z } from 'zod';
import { Settings } from '#config';
import { Metrics } from '#telemetry';
import {
  assertFinished,
  type JsonSchema,
  jsonSchemaOf,
  objectIn,
  streamWithoutThinking,
  withoutThinking,
} from './answers.js';
import { type Extraction, extractionPrompt, openFields, usableFields } from './extraction.js';
import { ModelError } from './model-error.js';
import { ModelServer } from './model-server.js';
import { messagesOf, type Prompt } from './prompt.js';
import { runToolLoop, type ToolOutcome, type Turn } from './tool-loop.js';
import type { DurableTask, Tool } from './tools.js';

type RequestFields = Partial<Omit<ChatCompletionCreateParamsBase, 'stream'>>;

/**
 * The configured chat model. `text`, `object` and `stream` throw a `ModelError` when they get no good answer. In a
 * skill, use `step` and `useTools`: they are recorded, and leave the skill a way on without the model.
 */
@Injectable()
export class ChatModel {
  private readonly logger = new Logger(ChatModel.name);
  private readonly server: ModelServer;

  constructor(
    private readonly settings: Settings,
    metrics?: Metrics,
  ) {
    const { MODEL_BASE_URL: baseUrl, MODEL_API_KEY: apiKey, CONNECT_TIMEOUT: connectTimeoutMs } = settings;
    this.server = new ModelServer({ baseUrl, apiKey, connectTimeoutMs }, metrics);
  }

  /** Whether a model is configured. It may still be down. */
  get available(): boolean {
    return this.server.configured;
  }

  async text(prompt: Prompt): Promise<string> {
    return (await this.complete(prompt)).text;
  }

  /** An answer that fits an object schema. */
  async object<Value>(schema: z.ZodType<Value>, prompt: Prompt): Promise<Value> {
    const { success, data, error } = schema.safeParse(await this.json(jsonSchemaOf(schema), prompt));
    if (!success) throw new ModelError("The model's answer does not fit the schema", { cause: error });
    return data;
  }

  /** The answer as it is written. One that breaks off throws, so that half an answer never passes for a whole one. */
  stream(prompt: Prompt): AsyncIterable<string> {
    return streamWithoutThinking(this.pieces(prompt));
  }

  /** The fields of `schema` that the text states, beyond the `known` ones. With no working model, none. */
  async extract(extraction: Extraction): Promise<Record<string, unknown>> {
    const fields = this.available && openFields(extraction);
    if (!fields) return {};
    const answer = await this.attempt(() =>
      this.json(fields, extractionPrompt({ timeZone: this.settings.TIME_ZONE, ...extraction })),
    );
    return usableFields(answer, fields, extraction);
  }

  /** Asks as the step `key` of a task. With no working model it gives `undefined`, and so does a rerun. */
  step<Value>(
    task: DurableTask,
    key: string,
    prompt: Prompt & { schema: z.ZodType<Value> },
  ): Promise<Value | undefined>;
  step(task: DurableTask, key: string, prompt: Prompt): Promise<string | undefined>;
  step(task: DurableTask, key: string, { schema, ...given }: Prompt & { schema?: z.ZodType }): Promise<unknown> {
    const prompt = { signal: task.signal, ...given };
    return this.record(task, key, () => (schema ? this.object(schema, prompt) : this.text(prompt)));
  }

  /** Lets the model call tools until it answers. Each answer and each call is a step under `key`. */
  useTools(
    task: DurableTask,
    key: string,
    given: Prompt & { tools: Tool[]; maxRounds?: number },
  ): Promise<ToolOutcome> {
    const { tools, maxRounds = this.settings.MODEL_MAX_TOOL_ROUNDS, ...prompt } = { signal: task.signal, ...given };
    const offered = tools.map(({ name, description, parameters }) => ({
      type: 'function' as const,
      function: { name, description, parameters },
    }));
    return runToolLoop({
      task,
      key,
      tools,
      maxRounds,
      messages: messagesOf(prompt),
      ask: (step, messages, mayCall) => {
        const offer: RequestFields = tools.length > 0 ? { tools: offered, tool_choice: mayCall ? 'auto' : 'none' } : {};
        return this.record(task, step, () => this.complete(prompt, { messages, ...offer }));
      },
    });
  }

  private async record<Value>(task: DurableTask, key: string, ask: () => Promise<Value>): Promise<Value | undefined> {
    if (!this.available) return undefined;
    return ((await task.step(key, () => this.attempt(ask), { effects: 'none' })) as Value | null) ?? undefined;
  }

  private async attempt<Value>(ask: () => Promise<Value>): Promise<Value | null> {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      this.logger.warn(`${error.message}; going on without it`);
      return null;
    }
  }

  private async json(schema: JsonSchema, prompt: Prompt): Promise<unknown> {
    // A server enforces `response_format` without showing it to the model, so the prompt has the schema too.
    const instructions = `${prompt.instructions}\nAnswer with one JSON object of this schema: ${JSON.stringify(schema)}`;
    const type = this.settings.MODEL_JSON_MODE;
    const format = type === 'json_object' ? { type } : { type, json_schema: { name: 'answer', schema } };
    return objectIn((await this.complete({ ...prompt, instructions }, { response_format: format })).text);
  }

  private async complete(prompt: Prompt, fields?: RequestFields): Promise<Turn> {
    const exchange = await this.begin(prompt);
    try {
      const request = this.request(prompt, fields);
      const { choices, usage } = await exchange.client.chat.completions.create(request, exchange.options);
      exchange.observation.usage = usage;
      assertFinished(choices[0]?.finish_reason ?? 'stop');
      const text = withoutThinking(choices[0]?.message.content ?? '');
      const calls = (choices[0]?.message.tool_calls ?? []).flatMap((call) =>
        fields?.tools && 'function' in call ? [{ id: call.id, ...call.function }] : [],
      );
      if (!text && calls.length === 0) throw new ModelError('The model gave an empty answer');
      return { text, calls };
    } catch (error) {
      throw exchange.explain(error);
    } finally {
      exchange.observation.end();
    }
  }

  private async *pieces(prompt: Prompt): AsyncIterable<string> {
    const exchange = await this.begin(prompt);
    try {
      const request = { ...this.request(prompt, { stream_options: { include_usage: true } }), stream: true as const };
      let finish: string | null | undefined;
      for await (const { choices, usage } of await exchange.client.chat.completions.create(request, exchange.options)) {
        if (usage) exchange.observation.usage = usage;
        finish ??= choices[0]?.finish_reason;
        if (choices[0]?.delta.content) yield choices[0].delta.content;
      }
      assertFinished(finish);
    } catch (error) {
      throw exchange.explain(error);
    } finally {
      exchange.observation.end();
    }
  }

  private begin({ model = this.settings.MODEL_NAME, timeoutMs = this.settings.MODEL_TIMEOUT, signal }: Prompt) {
    return this.server.begin({ operation: 'chat', model, timeoutMs, signal });
  }

  private request(prompt: Prompt, fields?: RequestFields) {
    const { MODEL_NAME, MODEL_TEMPERATURE, MODEL_MAX_TOKENS, MODEL_EXTRA_BODY = {} } = this.settings;
    const extra = Object.entries(MODEL_EXTRA_BODY).map(([name, value]) => [name, value ?? undefined]);
    return {
      model: prompt.model ?? MODEL_NAME,
      temperature: prompt.temperature ?? MODEL_TEMPERATURE,
      max_tokens: prompt.maxTokens ?? MODEL_MAX_TOKENS,
      messages: messagesOf(prompt),
      ...fields,
      ...(Object.fromEntries(extra) as object),
    };
  }
}
