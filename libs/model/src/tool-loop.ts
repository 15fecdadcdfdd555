import { objectIn } from './answers.js';
import type { ChatMessage } from './prompt.js';
import type { DurableTask, Tool, ToolResult } from './tools.js';

export interface ToolCall {
  id: string;
  name: string;
  /** JSON, as the model wrote it. */
  arguments: string;
}

/** One answer of the model. */
export interface Turn {
  text: string;
  calls: ToolCall[];
}

export interface ToolUse extends ToolResult {
  tool: string;
}

export interface ToolOutcome {
  /** Unset when there is no model, it failed, or it never stopped calling tools. */
  text?: string;
  /** The calls that were made, also when there is no `text`. */
  uses: ToolUse[];
}

export interface ToolLoop {
  task: DurableTask;
  key: string;
  messages: ChatMessage[];
  tools: Tool[];
  maxRounds: number;
  /** Asks the model, as the step `key`. */
  ask(key: string, messages: ChatMessage[], mayCall: boolean): Promise<Turn | undefined>;
}

const MAX_CALLS_PER_ROUND = 16;
const MAX_RESULT_LENGTH = 32_000;

/** Steps are keyed by position and not by the model's call ids, which servers repeat. */
export async function runToolLoop(loop: ToolLoop): Promise<ToolOutcome> {
  const messages = [...loop.messages];
  const uses: ToolUse[] = [];
  for (let round = 1; ; round++) {
    const mayCall = round <= loop.maxRounds;
    const turn = await loop.ask(`${loop.key}/${round}`, messages, mayCall);
    if (turn?.calls.length === 0) return { text: turn.text, uses };
    if (!turn || !mayCall) return { uses };

    const calls = turn.calls.slice(0, MAX_CALLS_PER_ROUND);
    messages.push({
      role: 'assistant',
      content: turn.text,
      tool_calls: calls.map(({ id, ...call }) => ({ id, type: 'function', function: call })),
    });
    const results = await Promise.all(
      calls.map(async (call, index) => ({ call, result: await run(loop, call, `${loop.key}/${round}/${index + 1}`) })),
    );
    for (const { call, result } of results) {
      uses.push({ tool: call.name, ...result });
      const content = `${result.failed ? 'Error: ' : ''}${result.text.slice(0, MAX_RESULT_LENGTH)}`;
      messages.push({ role: 'tool', tool_call_id: call.id, content });
    }
  }
}

/** The model's mistakes go back to it as results, so that it can put them right. */
async function run({ tools, task }: ToolLoop, call: ToolCall, key: string): Promise<ToolResult> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return { failed: true, text: `No such tool. There are: ${tools.map(({ name }) => name).join(', ')}` };
  let input: unknown;
  try {
    input = objectIn(call.arguments || '{}');
  } catch {
    return { failed: true, text: 'The arguments are not a JSON object' };
  }
  return tool.run(input, task, key);
}
