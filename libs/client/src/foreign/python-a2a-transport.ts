/**
 * python-a2a 0.5. Its cards claim A2A 0.3, but it has routes and a format of its own: the caller names the task, a
 * message has one `content`, and a send returns when the task is at rest.
 */
import { z } from 'zod';
import { Content } from '#agent';
import { isObject, type Message } from '#protocol';
import { PeerError } from '#registry';
import { httpFailure, Unsupported } from '../transport/failures.js';
import type { Send } from '../transport/http-request.js';
import type { CallContext, Operations, Transport } from '../transport/transport.js';
import { readDocument } from './answers.js';

const taskSchema = z.object({
  id: z.string(),
  sessionId: z.string().nullish(),
  status: z.object({ state: z.string(), message: z.unknown().optional(), timestamp: z.string().nullish() }),
  artifacts: z.array(z.looseObject({ parts: z.array(z.unknown()).default([]) })).default([]),
});

/** Gives tasks in the loose form that `checkAnswer` reads. */
export class PythonA2aTransport implements Transport {
  constructor(
    private readonly url: string,
    private readonly send: Send,
    private readonly maxDepth: number,
  ) {}

  /** Nothing in its card tells python-a2a from A2A, but a route of its own does. */
  async isSpoken(context: CallContext): Promise<boolean> {
    const about = await this.request('a2a/metadata', undefined, context);
    return isObject(about) && 'agent_type' in about && 'google_a2a_compatible' in about;
  }

  async call<Name extends keyof Operations>(
    operation: Name,
    request: Operations[Name]['request'],
    context: CallContext,
  ) {
    if (operation === 'ListTasks') throw new Unsupported('refused', 'python-a2a cannot list tasks');
    const answer =
      'message' in request
        ? { task: readTask(await this.request('tasks/send', writeTask(request.message), context)) }
        : readTask(await this.request(operation === 'GetTask' ? 'tasks/get' : 'tasks/cancel', request, context));
    return answer as Operations[Name]['response'];
  }

  stream(): never {
    throw new Unsupported('refused', 'python-a2a cannot stream a task');
  }

  private async request(path: string, body: object | undefined, context: CallContext): Promise<unknown> {
    const url = new URL(this.url);
    url.pathname = `${url.pathname.replace(/(\/a2a)?\/?$/, '')}/${path}`;
    const reply = await this.send({
      url: url.href,
      method: body ? 'POST' : 'GET',
      headers: { ...(await context.headers()), accept: 'application/json', 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: context.signal,
      memory: context.memory,
    });
    // A handler that throws is reported as a failed task, under HTTP 500.
    if (reply.status >= 300 && reply.status !== 500) throw await httpFailure(reply);
    return readDocument(await reply.text(), this.maxDepth);
  }
}

/** Handlers read `content.text`, so data goes as JSON after the words. */
function writeTask({ messageId, taskId, contextId, parts, metadata }: Message) {
  if (new Content(parts).files.length > 0) throw new PeerError('refused', 'A python-a2a agent takes no files');
  const text = parts.map((part) => part.text ?? JSON.stringify(part.data)).join('\n');
  const message = { role: 'user', content: { type: 'text', text }, message_id: messageId, conversation_id: contextId };
  return { id: taskId ?? messageId, sessionId: contextId, message, metadata };
}

function readTask(document: unknown): object {
  const { data } = taskSchema.safeParse(document);
  if (!data) throw new PeerError('broken', 'The answer is not a python-a2a task');
  const { id, sessionId: contextId, status } = data;
  const artifacts = data.artifacts.map((artifact) => ({ ...artifact, parts: artifact.parts.map(readContent) }));
  // An error in a message handler is reported as the artifact of a completed task.
  const [error] = data.artifacts.flatMap(({ parts }) => parts.flatMap((part) => errorIn(part) ?? []));
  if (error !== undefined) return { id, contextId, status: { state: 'failed', message: { parts: [{ text: error }] } } };
  const message = status.message ? { parts: partsIn(status.message) } : undefined;
  return { id, contextId, artifacts, status: { ...status, state: stateIn(data), message } };
}

/** The handler has returned, so a state that it did not set will never change. */
function stateIn({ status: { state }, artifacts }: z.output<typeof taskSchema>): string {
  if (state === 'waiting') return 'working';
  if (state !== 'submitted' && state !== 'unknown') return state;
  return artifacts.length > 0 ? 'completed' : 'failed';
}

function errorIn(part: unknown): string | undefined {
  if (!isObject(part)) return undefined;
  const { type, data, message } = part;
  const error = type === 'error' ? message : isObject(data) && Object.keys(data).length === 1 ? data.error : undefined;
  return typeof error === 'string' ? error : undefined;
}

/** A status's message is any value that the handler chose. */
function partsIn(message: unknown): unknown[] {
  if (!isObject(message)) return [readContent(message)];
  if (Array.isArray(message.parts)) return message.parts.map(readContent);
  return [readContent(message.content ?? message.error ?? message.message ?? message)];
}

function readContent(content: unknown): object {
  if (typeof content === 'string') return { text: content };
  if (!isObject(content)) return { data: content };
  const text = content.text ?? errorIn(content);
  if (typeof text === 'string') return { text };
  return 'data' in content || 'file' in content ? content : { data: content };
}
