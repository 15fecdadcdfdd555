/** What Google's ADK says with a part's metadata: its model's thoughts, its tool calls, and requests to confirm a tool. */
import { z } from 'zod';
import { agreementIn, Content } from '#agent';
import { isWaiting, type Message, type Part, stateOf, type TaskStatus } from '#protocol';

const CONFIRMATION = 'adk_request_confirmation';

const confirmationSchema = z.object({
  id: z.string(),
  name: z.literal(CONFIRMATION),
  args: z.object({ originalFunctionCall: z.object({ name: z.string(), args: z.unknown().optional() }) }),
});

const isCall = ({ metadata }: Part) => metadata?.adk_type === 'function_call';
const isResponse = ({ metadata }: Part) => metadata?.adk_type === 'function_response';

export const withoutThoughts = (parts: Part[]) => parts.filter(({ metadata }) => metadata?.adk_thought !== true);

/** A tool's response stays, since an agent may give one as its answer. */
export const withoutToolCalls = (parts: Part[]) => parts.filter((part) => !isCall(part));

/** A message from the middle of a task, without the traffic between the model and its tools. */
export function withoutTools(message: Message): Message {
  return { ...message, parts: withoutToolCalls(message.parts).filter((part) => !isResponse(part)) };
}

/** Puts a request to confirm tools into words, ahead of its data. */
export function readStatus(status: TaskStatus): TaskStatus {
  const { message } = status;
  if (!message) return status;
  if (stateOf(status.state) === 'working') return { ...status, message: withoutTools(message) };
  const calls = confirmationsIn(status).map(({ args }) => args.originalFunctionCall);
  if (calls.length === 0) return status;
  const shown = calls.map(({ name, args }) => `${name} ${JSON.stringify(args ?? {})}`);
  const text = ['Should I go ahead with this?', ...shown, 'Answer yes or no.'].join('\n');
  return { ...status, message: { ...message, parts: [{ text }, ...message.parts] } };
}

/**
 * ADK takes any words for a new request, and forgets the tool. So a yes or a no is sent as the response that it waits for.
 * Gives nothing if a confirmation was asked for and the answer is neither.
 */
export function answerTo(asked: TaskStatus, answer: Message): Message | undefined {
  const confirmations = confirmationsIn(asked);
  if (confirmations.length === 0 || answer.parts.some(isResponse)) return answer;
  const confirmed = agreementIn(new Content(answer.parts));
  if (confirmed === undefined) return undefined;
  const parts = confirmations.map(({ id, name }) => ({
    data: { id, name, response: { confirmed } },
    metadata: { adk_type: 'function_response' },
  }));
  return { ...answer, parts };
}

function confirmationsIn({ state, message }: TaskStatus) {
  if (!message || !isWaiting(stateOf(state))) return [];
  return message.parts.filter(isCall).flatMap(({ data }) => confirmationSchema.safeParse(data).data ?? []);
}
