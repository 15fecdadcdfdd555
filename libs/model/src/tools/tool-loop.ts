import type { LanguageModelV3Message, LanguageModelV3ToolCall } from '@ai-sdk/provider';
import { type Answer, type Usage, usageOf } from '../contract/answer.js';
import type { DurableTask } from '../contract/durable-task.js';
import { objectIn } from '../contract/json-schema.js';
import { ModelError } from '../contract/model-error.js';
import type { Tool, ToolResult } from './tools.js';

export interface ToolUse extends ToolResult {
  tool: string;
}

export interface ToolOutcome {
  /** Unset when there is no model, it failed, or it never stopped calling tools. */
  text?: string;
  /** Why a configured model gave no `text`. */
  error?: ModelError;
  /** The calls that were made, also when there is no `text`. */
  uses: ToolUse[];
  usage: Usage;
}

export interface ToolLoop {
  task: DurableTask;
  key: string;
  tools: Tool[];
  maxRounds: number;
  /** Whether to tell the caller of each call. */
  progress: boolean;
  /** Asks the model, as the step `key`. `rounds` are the loop's messages so far. */
  ask(key: string, rounds: LanguageModelV3Message[], mayCall: boolean): Promise<{ answer: Answer; text: string }>;
}

const MAX_CALLS_PER_ROUND = 16;
const MAX_RESULT_LENGTH = 32_000;
const USING = { en: (tool: string) => `Using ${tool}`, zh: (tool: string) => `正在使用 ${tool}` };

/** Steps are keyed by position and not by the model's call ids, which servers repeat. */
export async function runToolLoop(loop: ToolLoop): Promise<ToolOutcome> {
  const rounds: LanguageModelV3Message[] = [];
  const answers: Answer[] = [];
  const uses: ToolUse[] = [];
  const ending = (end: Pick<ToolOutcome, 'text' | 'error'>) => ({ ...end, uses, usage: usageOf(...answers) });
  for (let round = 1; ; round++) {
    const mayCall = round <= loop.maxRounds;
    const turn = await loop.ask(`${loop.key}/${round}`, rounds, mayCall).catch((error: unknown) => {
      if (error instanceof ModelError) return error;
      throw error;
    });
    if (!('answer' in turn)) return ending({ error: turn });
    answers.push(turn.answer);
    const calls = turn.answer.content.filter((part) => part.type === 'tool-call').slice(0, MAX_CALLS_PER_ROUND);
    if (calls.length === 0) return ending({ text: turn.text });
    if (!mayCall) return ending({ error: new ModelError('The model never stopped calling tools') });

    const results = await Promise.all(calls.map((call, index) => run(loop, call, `${loop.key}/${round}/${index + 1}`)));
    uses.push(...results);
    rounds.push(saidIn(turn.answer, calls), {
      role: 'tool',
      content: results.map(({ failed, text }, index) => ({
        type: 'tool-result',
        toolCallId: calls[index]!.toolCallId,
        toolName: calls[index]!.toolName,
        output: {
          type: failed ? 'error-text' : 'text',
          value: `${failed ? 'Error: ' : ''}${text.slice(0, MAX_RESULT_LENGTH)}`,
        },
      })),
    });
  }
}

/** The answer as the next request's message. Vendors want their thoughts and signatures back. */
function saidIn({ content }: Answer, calls: LanguageModelV3ToolCall[]): LanguageModelV3Message {
  type Said = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'];
  const said = content.flatMap((part): Said => {
    const providerOptions = part.providerMetadata;
    if (part.type === 'reasoning' || (part.type === 'text' && part.text))
      return [{ type: part.type, text: part.text, providerOptions }];
    if (part.type !== 'tool-call' || !calls.includes(part)) return [];
    return [
      {
        type: part.type,
        toolCallId: part.toolCallId,
        toolName: part.toolName,
        input: argumentsOf(part) ?? {},
        providerOptions,
      },
    ];
  });
  return { role: 'assistant', content: said };
}

function argumentsOf({ input }: LanguageModelV3ToolCall): unknown {
  try {
    return objectIn(input || '{}');
  } catch {
    return undefined;
  }
}

/** The model's mistakes go back to it as results, so that it can put them right. */
async function run({ tools, task, progress }: ToolLoop, call: LanguageModelV3ToolCall, key: string): Promise<ToolUse> {
  const mistake = (text: string) => ({ tool: call.toolName, failed: true, text });
  const tool = tools.find(({ name }) => name === call.toolName);
  if (!tool) return mistake(`No such tool. There are: ${tools.map(({ name }) => name).join(', ')}`);
  const input = argumentsOf(call);
  if (!input) return mistake('The arguments are not a JSON object');
  if (progress) await task.progress(USING[task.language](tool.name));
  return { tool: tool.name, ...(await tool.run(input, task, key)) };
}
