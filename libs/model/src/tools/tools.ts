import { Logger } from '@nestjs/common';
import { z } from 'zod';
import { TaskFailure } from '#agent';
import { observeTool } from '../calls/observation.js';
import type { DurableTask } from '../contract/durable-task.js';
import { type JsonSchema, jsonSchemaOf } from '../contract/json-schema.js';
import { type Permission, refusalOf } from './permission.js';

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

/** A function as a tool. What it throws goes to the model, except a `TaskFailure`, which fails the task. */
export function functionTool<Input>(
  tool: Permission & {
    name: string;
    description: string;
    input: z.ZodType<Input>;
    run(input: Input, step: { idempotencyKey: string; signal: AbortSignal }): unknown;
  },
): Tool {
  return validating(tool, async (input, task, key) => {
    const work = (idempotencyKey: string) =>
      observeTool(tool.name, async () => {
        const data = await tool.run(input, { idempotencyKey, signal: task.signal });
        return { text: typeof data === 'string' ? data : JSON.stringify(data ?? null), data };
      });
    try {
      return (await task.step(key, work)) as ToolResult;
    } catch (error) {
      if (error instanceof TaskFailure || task.signal.aborted) throw error;
      new Logger('Model').warn(`The tool ${tool.name} threw, and the model is told`, { step: key });
      return { failed: true, text: error instanceof Error ? error.message : JSON.stringify(error ?? null) };
    }
  });
}

/** Any tool, such as an MCP server's, with each call held until it is allowed. A refusal goes to the model. */
export function guardedTool(tool: Tool, permission: Permission): Tool {
  return {
    ...tool,
    async run(input, task, key) {
      const refusal = await refusalOf(task, key, { tool: tool.name, input }, permission);
      return refusal ? { failed: true, text: refusal } : tool.run(input, task, key);
    },
  };
}

function validating<Input>(
  {
    name,
    description,
    input,
    ...permission
  }: Permission & { name: string; description: string; input: z.ZodType<Input> },
  run: (input: Input, task: DurableTask, key: string) => Promise<ToolResult>,
): Tool {
  const about = { name, description, parameters: jsonSchemaOf(input) };
  const checked = guardedTool({ ...about, run: run as Tool['run'] }, permission);
  return {
    ...about,
    async run(given, task, key) {
      const { success, data, error } = input.safeParse(given);
      return success
        ? checked.run(data, task, key)
        : { failed: true, text: `Invalid arguments: ${z.prettifyError(error)}` };
    },
  };
}

/** Any A2A agent's skill as a tool. It is sent the model's request as text, or as data if `input` is given. */
export function agentTool(skill: string, about: Permission & { description: string; input?: z.ZodType<object> }): Tool {
  const name = skill.replace(/[^\w-]/g, '_');
  const input: z.ZodType<string | object> = about.input ?? REQUEST;
  return validating({ ...about, name, input }, (request, task, key) =>
    observeTool(name, async () => {
      try {
        const { text, data } = await task.call(skill, request, { key });
        return { text: text || JSON.stringify(data ?? null), data };
      } catch (error) {
        // A question from the agent also ends up here: it aborts the run, and must travel on.
        if (task.signal.aborted || !(error instanceof TaskFailure)) throw error;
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
