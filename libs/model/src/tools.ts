import { z } from 'zod';
import { type JsonSchema, jsonSchemaOf } from './answers.js';
import { observeTool } from './observation.js';

/** The part of a skill's `TaskContext` that this library uses. */
export interface DurableTask {
  readonly signal: AbortSignal;
  step(key: string, work: (idempotencyKey: string) => unknown, options?: { effects?: 'none' }): Promise<unknown>;
  call(skill: string, input: string | object, options: { key: string }): Promise<{ text: string; data: unknown }>;
}

export interface ToolResult<Data = unknown> {
  /** What the model reads. */
  text: string;
  data?: Data;
  /** The tool could not do it, and `text` says why. */
  failed?: boolean;
}

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly parameters: JsonSchema;
  /** Runs as the step `key` of the task, so that a rerun does not repeat it. */
  run(input: unknown, task: DurableTask, key: string): Promise<ToolResult>;
}

/** A function as a tool. */
export function functionTool<Input>(tool: {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  run(input: Input, step: { idempotencyKey: string; signal: AbortSignal }): unknown;
}): Tool {
  return validating(
    tool,
    (input, task, key) =>
      task.step(key, (idempotencyKey) =>
        observeTool(tool.name, async () => {
          const data = await tool.run(input, { idempotencyKey, signal: task.signal });
          return { text: typeof data === 'string' ? data : JSON.stringify(data ?? null), data };
        }),
      ) as Promise<ToolResult>,
  );
}

function validating<Input>(
  { name, description, input }: { name: string; description: string; input: z.ZodType<Input> },
  run: (input: Input, task: DurableTask, key: string) => Promise<ToolResult>,
): Tool {
  return {
    name,
    description,
    parameters: jsonSchemaOf(input),
    async run(given, task, key) {
      const { success, data, error } = input.safeParse(given);
      return success ? run(data, task, key) : { failed: true, text: `Invalid arguments: ${z.prettifyError(error)}` };
    },
  };
}

/** Any A2A agent's skill as a tool. It is sent the model's request as text, or as data if `input` is given. */
export function agentTool(skill: string, about: { description: string; input?: z.ZodType<object> }): Tool {
  const name = skill.replace(/[^\w-]/g, '_');
  const input: z.ZodType<string | object> = about.input ?? REQUEST;
  return validating({ name, description: about.description, input }, (request, task, key) =>
    observeTool(name, async () => {
      try {
        const { text, data } = await task.call(skill, request, { key });
        return { text: text || JSON.stringify(data ?? null), data };
      } catch (error) {
        // A question from the agent also ends up here: it aborts the run, and must travel on.
        if (task.signal.aborted || !isCallFailure(error)) throw error;
        return { failed: true, text: error.message };
      }
    }),
  );
}

const REQUEST = z
  .object({
    request: z.string().min(1).describe('A complete request in plain words, in the language of the user'),
  })
  .transform(({ request }) => request);

/** By shape, because the runtime that defines `CallFailure` imports this library. */
function isCallFailure(error: unknown): error is Error {
  return error instanceof Error && 'details' in error && 'state' in error;
}
