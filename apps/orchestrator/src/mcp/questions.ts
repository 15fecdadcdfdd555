import { CLIENT_CAPABILITIES_META_KEY, inputRequired, type ServerContext } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Outcome } from './tool-calls.js';

type McpRequest = ServerContext['mcpReq'];

/** An empty `elicitation` means forms. */
const showsForms = z.object({
  [CLIENT_CAPABILITIES_META_KEY]: z.object({
    elicitation: z.union([z.strictObject({}), z.object({ form: z.looseObject({}) })]),
  }),
});

const replySchema = z.object({
  question: z.union([
    z.object({ action: z.literal('accept'), content: z.object({ answer: z.string().regex(/\S/) }) }),
    z.object({ action: z.enum(['decline', 'cancel']), content: z.unknown().optional() }),
  ]),
});

/**
 * Since 2026-07-28 a question is a result, and its answer a new request that any replica can serve. A request for
 * authorization is never a form, which MCP forbids for credentials.
 */
export function canElicit({ envelope }: McpRequest, { run }: Outcome): boolean {
  return run.state === 'input-required' && showsForms.safeParse(envelope).success;
}

/** The state needs no signature: it names a task, and the task service gives a caller only their own. */
export function elicitation({ run, seq }: Outcome) {
  const requestedSchema = z.object({ answer: z.string().min(1).meta({ title: 'Your answer' }) });
  const question = inputRequired.elicit({ message: run.answer, requestedSchema });
  return inputRequired({ inputRequests: { question }, requestState: `${run.taskId}:${seq}` });
}

/** What the user made of an elicitation, if this request follows one. `text` is unset if they declined. */
export function replyIn(request: McpRequest): { taskId: string; key: string; text?: string } | undefined {
  const state = request.requestState<string>();
  if (state === undefined) return undefined;
  const { question } = replySchema.parse(request.inputResponses ?? {});
  const text = question.action === 'accept' ? question.content.answer : undefined;
  return { taskId: state.split(':')[0]!, key: `mcp-${state}`, text };
}
