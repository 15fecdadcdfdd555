import type { LanguageModelV3Message } from '@ai-sdk/provider';
import { Injectable, Logger } from '@nestjs/common';
import type { z } from 'zod';
import { Settings } from '#config';
import { Metrics } from '#telemetry';
import type { StreamPart } from '../calls/answer-stream.js';
import { recordedAnswer } from '../calls/recorded-answer.js';
import { streamOf } from '../calls/streaming.js';
import { type Answer, textOf, type Usage, usageOf } from '../contract/answer.js';
import type { DurableTask } from '../contract/durable-task.js';
import { type JsonSchema, jsonSchemaOf, objectIn } from '../contract/json-schema.js';
import { ModelError } from '../contract/model-error.js';
import { runToolLoop, type ToolOutcome } from '../tools/tool-loop.js';
import type { Tool } from '../tools/tools.js';
import { callingTask, meterOf } from '../usage/meters.js';
import { likelyTokens } from '../usage/token-counts.js';
import { type ChatRequest, ChatServers } from './chat-servers.js';
import { type Extraction, extractionPrompt, openFields, usableFields } from './extraction.js';
import { messagesOf, type Prompt } from './prompt.js';

export interface StepPrompt extends Prompt {
  /** Throws the `ModelError` of a model that fails or is not configured, in place of giving `undefined`. */
  required?: boolean;
}

export interface ToolPrompt extends Prompt {
  tools: Tool[];
  maxRounds?: number;
  /** Reports each call of a tool as the task's progress. The default is true only for `streamTools`. */
  progress?: boolean;
}

type Extras = Pick<ChatRequest, 'responseFormat' | 'tools' | 'toolChoice' | 'onPart'> & {
  task?: DurableTask;
  /** What follows the prompt's own messages. */
  rounds?: LanguageModelV3Message[];
};

/**
 * The configured chat model. `text`, `object` and `stream` throw a `ModelError` when they get no good answer. In a
 * skill, use `step` and `useTools`: they are recorded, and leave the skill a way on without the model.
 */
@Injectable()
export class ChatModel {
  private readonly logger = new Logger(ChatModel.name);
  private readonly servers: ChatServers;

  constructor(
    private readonly settings: Settings,
    private readonly metrics?: Metrics,
  ) {
    this.servers = new ChatServers(settings);
  }

  /** Whether a model is configured. It may still be down. */
  get available(): boolean {
    return this.servers.configured;
  }

  async text(prompt: Prompt): Promise<string> {
    return (await this.generate(prompt)).text;
  }

  /** The answer's text, and the tokens that it took. */
  async generate(prompt: Prompt): Promise<{ text: string; usage: Usage }> {
    const answer = await this.ask(prompt);
    return { text: this.textIn(answer), usage: usageOf(answer) };
  }

  /** An answer that fits an object schema. */
  async object<Value>(schema: z.ZodType<Value>, prompt: Prompt): Promise<Value> {
    const { success, data, error } = schema.safeParse(await this.json(jsonSchemaOf(schema), prompt));
    if (success) return data;
    const issues = error.issues.map(({ path, code }) => `${path.join('.')} (${code})`);
    throw new ModelError("The model's answer does not fit the schema", issues.join(', '));
  }

  /** The answer as it is written. One that breaks off throws, so that half an answer never passes for a whole one. */
  async *stream(prompt: Prompt): AsyncIterable<string> {
    yield* streamOf<string>((emit, left) =>
      this.speaking(emit, (onPart) => this.ask({ ...prompt, signal: either(left, prompt.signal) }, { onPart })),
    );
  }

  /** The fields of `schema` that the text states, beyond the `known` ones. With no working model, none. */
  async extract(extraction: Extraction): Promise<Record<string, unknown>> {
    const fields = this.available && openFields(extraction);
    if (!fields) return {};
    const prompt = extractionPrompt({ timeZone: this.settings.TIME_ZONE, ...extraction });
    return usableFields(
      await this.json(fields, prompt).catch((error: unknown) => this.doWithout(error)),
      fields,
      extraction,
    );
  }

  /** Asks as the step `key` of a task. With no working model it gives `undefined`, and so does a rerun. */
  step<Value>(
    task: DurableTask,
    key: string,
    prompt: Prompt & { schema: z.ZodType<Value>; required: true },
  ): Promise<Value>;
  step<Value>(
    task: DurableTask,
    key: string,
    prompt: StepPrompt & { schema: z.ZodType<Value> },
  ): Promise<Value | undefined>;
  step(task: DurableTask, key: string, prompt: Prompt & { required: true }): Promise<string>;
  step(task: DurableTask, key: string, prompt: StepPrompt): Promise<string | undefined>;
  async step(task: DurableTask, key: string, given: StepPrompt & { schema?: z.ZodType }): Promise<unknown> {
    const { schema, required, ...prompt } = { signal: task.signal, ...given };
    if (!this.available && !required) return undefined;
    try {
      const ask = () => (schema ? this.object(schema, prompt) : this.text(prompt));
      return (await task.step(key, ask, { effects: 'none' })) ?? undefined;
    } catch (error) {
      if (required) throw error;
      return this.doWithout(error);
    }
  }

  /** Lets the model call tools until it answers. Each answer and each call is a step under `key`. */
  async useTools(task: DurableTask, key: string, prompt: ToolPrompt): Promise<ToolOutcome> {
    return this.available ? this.toolLoop(task, key, prompt) : { uses: [], usage: usageOf() };
  }

  /** The same loop, as the text that the model writes on the way. It throws a `ModelError` if no answer comes. */
  async *streamTools(task: DurableTask, key: string, prompt: ToolPrompt): AsyncIterable<string> {
    yield* streamOf<string>(async (emit, left) => {
      const signal = either(left, prompt.signal ?? task.signal);
      const { error } = await this.toolLoop(task, key, { progress: true, ...prompt, signal }, emit);
      if (error) throw error;
    });
  }

  private toolLoop(
    task: DurableTask,
    key: string,
    given: ToolPrompt,
    emit?: (piece: string) => void,
  ): Promise<ToolOutcome> {
    const {
      tools,
      progress = false,
      maxRounds = this.settings.MODEL_MAX_TOOL_ROUNDS,
      ...prompt
    } = { signal: task.signal, ...given };
    const offered = tools.map(({ name, description, parameters }) => ({
      type: 'function' as const,
      name,
      description,
      inputSchema: parameters,
    }));
    let separator = '';
    const write = (piece: string): void => {
      emit!(separator + piece);
      separator = '';
    };
    return runToolLoop({
      task,
      key,
      tools,
      maxRounds,
      progress,
      ask: async (step, rounds, mayCall) => {
        const offer: Extras =
          tools.length > 0 ? { tools: offered, toolChoice: { type: mayCall ? 'auto' : 'none' } } : {};
        const take = (onPart?: Extras['onPart']) =>
          recordedAnswer(task, step, () => this.ask(prompt, { ...offer, task, rounds, onPart }), onPart);
        const answer = await (emit ? this.speaking(write, take) : take());
        const text = this.textIn(answer);
        if (text) separator = '\n\n';
        return { answer, text };
      },
    });
  }

  /** Passes on the text of one answer as it comes. */
  private async speaking(
    emit: (piece: string) => void,
    ask: (onPart: (part: StreamPart) => void) => Promise<Answer>,
  ): Promise<Answer> {
    const filter = this.servers.thoughts.filter(emit);
    let answer: Answer | undefined;
    try {
      return (answer = await ask((part) => filter.push(part)));
    } finally {
      filter.end(answer !== undefined);
    }
  }

  private doWithout(error: unknown): undefined {
    if (!(error instanceof ModelError)) throw error;
    this.logger.warn(`${error.message}; going on without it`);
    return undefined;
  }

  private async json(schema: JsonSchema, prompt: Prompt): Promise<unknown> {
    // A server enforces a schema without showing it to the model, so the prompt has it too.
    const instructions = `${prompt.instructions}\nAnswer with one JSON object of this schema: ${JSON.stringify(schema)}`;
    const responseFormat = { type: 'json' as const, name: 'answer', schema };
    return objectIn(this.textIn(await this.ask({ ...prompt, instructions }, { responseFormat })));
  }

  private async ask(prompt: Prompt, { task = callingTask(), rounds = [], ...extras }: Extras = {}): Promise<Answer> {
    const { settings, metrics, servers } = this;
    const taken = prompt.history ? servers.lengthOf(prompt) + likelyTokens([extras.tools, rounds]) : 0;
    return servers.ask({
      ...extras,
      options: prompt,
      prompt: [...(await messagesOf(prompt, task, settings.MODEL_CONTEXT_TOKENS - taken)), ...rounds],
      meter: { settings, metrics, reserve: meterOf(task)?.reserve },
      check: (answer) => {
        const { unified, raw } = answer.finishReason;
        if (unified === 'length') throw new ModelError("The model's answer was cut off at its token limit");
        if (unified === 'content-filter')
          throw new ModelError("The model's answer was withheld by a content filter", raw);
        const calls = extras.tools && answer.content.some(({ type }) => type === 'tool-call');
        if (!this.textIn(answer) && !calls) throw new ModelError('The model gave an empty answer');
      },
    });
  }

  private textIn(answer: Answer): string {
    return this.servers.thoughts.without(textOf(answer));
  }
}

function either(signal: AbortSignal, other?: AbortSignal): AbortSignal {
  return other ? AbortSignal.any([signal, other]) : signal;
}
