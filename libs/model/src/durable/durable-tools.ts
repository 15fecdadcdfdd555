import { observeTool } from '../calls/observation.js';
import type { DurableTask } from '../contract/durable-task.js';
import { refusalOf } from '../tools/permission.js';
import { LoopKeys } from './loop-keys.js';

/** What this needs of an AI SDK tool. */
interface SdkTool {
  execute?: (input: unknown, options: { toolCallId: string }) => unknown;
  needsApproval?: boolean | ((input: unknown, options: object) => boolean | PromiseLike<boolean>);
}

/**
 * Makes each call of these AI SDK tools a step of the task. `execute` gets the step's idempotency key as its
 * `toolCallId`. A tool that `needsApproval` asks the caller.
 *
 * @example
 * streamText({ model, tools: durableTools(task, { pay }), prompt: task.text });
 */
export function durableTools<Tools extends Record<string, object>>(task: DurableTask, tools: Tools): Tools {
  const keys = LoopKeys.of(task);
  const wrap = (name: string, tool: SdkTool): SdkTool => ({
    ...tool,
    needsApproval: undefined,
    async execute(input, options) {
      const key = keys.ofTool(options.toolCallId);
      if (!key) throw new Error(`The tool ${name} was not run: its model is not wrapped with durable(task, key)`);
      const { needsApproval } = tool;
      const asks =
        typeof needsApproval === 'function'
          ? await task.step(`${key}/needs-approval`, () => needsApproval(input, options), { effects: 'none' })
          : needsApproval;
      const refusal = asks && (await refusalOf(task, key, { tool: name, input }, { confirm: true }));
      if (refusal) throw new Error(refusal as string);
      return task.step(key, (toolCallId) => {
        const run = () => finalOutput(tool.execute!(input, { ...options, toolCallId }));
        return keys.withinTool(key, () => observeTool(name, run, () => false));
      });
    },
  });
  const entries = Object.entries(tools as Record<string, SdkTool>);
  return Object.fromEntries(entries.map(([name, tool]) => [name, tool.execute ? wrap(name, tool) : tool])) as Tools;
}

/** A tool may yield preliminary outputs, of which the last is its result. */
async function finalOutput(output: unknown): Promise<unknown> {
  if (typeof output !== 'object' || output === null || !(Symbol.asyncIterator in output)) return output;
  let last: unknown;
  for await (last of output as AsyncIterable<unknown>);
  return last;
}
