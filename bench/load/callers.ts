import { randomUUID } from 'node:crypto';
import { SendMessageRequest, SendMessageResponse } from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import { createParser } from 'eventsource-parser';
import type { Artifact, Part, StreamResponse, Task } from '#protocol';
import type { Server } from '../lab.js';
import { GrpcConnection } from './grpc-connection.js';
import { HttpConnection } from './http-connection.js';

/** One connection's way of getting a task done. `work` rejects unless the answer is the right one. */
export interface Caller {
  work(token: string): Promise<void>;
  close(): Promise<void>;
}

export type Binding = (server: Server) => Promise<Caller>;

const messageOf = (part: Part) => ({ messageId: randomUUID(), role: 'ROLE_USER', parts: [part] });
export const rpc = (method: string, params: object) => ({ jsonrpc: '2.0', id: 1, method, params });
export const headersOf = (token: string, version = '1.0') => ({
  authorization: `Bearer ${token}`,
  'a2a-version': version,
});
const textOf = (artifacts: Artifact[] = []) => artifacts.flatMap(({ parts }) => parts.map(({ text }) => text)).join('');

/** A state and a text. */
type Outcome = [state: string | undefined, text: string];
export const outcomeOf = (task?: Task): Outcome => [task?.status.state, textOf(task?.artifacts)];

export function check([state, text]: Outcome, expected: string): void {
  if ((state === 'TASK_STATE_COMPLETED' || state === 'completed') && text === expected) return;
  throw new Error(`Expected a completed task with "${expected.slice(0, 80)}", but got ${state}: ${text.slice(0, 200)}`);
}

/** No two requests have the same text, so no cache can answer and no answer can pass for another's. */
function echoing<Connection extends { close(): Promise<void> }>(
  open: (server: Server) => Promise<Connection>,
  send: (connection: Connection, text: string, token: string) => Promise<Outcome>,
  answerTo = (text: string) => `Hello! You said: ${text}`,
): Binding {
  return async (server) => {
    const connection = await open(server);
    return {
      async work(token) {
        const text = `Echo this message back to me: ${randomUUID()}`;
        check(await send(connection, text, token), answerTo(text));
      },
      close: () => connection.close(),
    };
  };
}

const http = (app: Parameters<Server['urlOf']>[0]) => async (server: Server) =>
  HttpConnection.open(await server.urlOf(app));

export const jsonRpc = echoing(http('echo'), (connection, text, token) => send(connection, 'echo', { text }, token));

export const httpJson = echoing(http('echo'), async (connection, text, token) => {
  const body = await connection.post('/agents/echo/message:send', headersOf(token), { message: messageOf({ text }) });
  return outcomeOf((JSON.parse(body) as { task: Task }).task);
});

export const legacyJsonRpc = echoing(http('echo'), async (connection, text, token) => {
  const message = { kind: 'message', messageId: randomUUID(), role: 'user', parts: [{ kind: 'text', text }] };
  const request = rpc('message/send', { message, configuration: { blocking: true } });
  const body = await connection.post('/agents/echo', headersOf(token, '0.3'), request);
  const { result } = JSON.parse(body) as { result?: Task };
  return result ? outcomeOf(result) : ['an error', body];
});

export const streamed = echoing(http('echo'), (connection, text, token) => stream(connection, 'echo', { text }, token));

export const ask = echoing(http('orchestrator'), async (connection, text, token) => {
  const body = await connection.post('/api/v1/ask', headersOf(token), { text });
  const { state, answer } = JSON.parse(body) as { state: string; answer: string };
  return [state, answer];
});

export const grpc = echoing(
  async (server) => {
    const url = new URL(await server.urlOf('echo'));
    return new GrpcConnection(`http://${url.hostname}:${Number(url.port) + 1}`);
  },
  async (connection, text, token) => {
    const { path, requestSerialize, responseDeserialize } = A2AService.sendMessage;
    const request = requestSerialize(SendMessageRequest.fromJSON({ message: messageOf({ text }) }));
    const response = responseDeserialize(await connection.call(path, headersOf(token), request));
    return outcomeOf((SendMessageResponse.toJSON(response) as { task: Task }).task);
  },
);

export function stepping(steps: number): Binding {
  return echoing(
    http('echo'),
    (connection, text, token) => send(connection, 'stepper', { data: { steps, text } }, token),
    (text) => `${text} ${steps}`,
  );
}

export function steppingOnDbos(steps: number): Binding {
  return echoing(
    http('echo'),
    async (connection, text, token) => {
      const body = await connection.post('/steps', headersOf(token), { messageId: randomUUID(), steps, text });
      return ['completed', (JSON.parse(body) as { text: string }).text];
    },
    (text) => `${text} ${steps}`,
  );
}

/** Runs a saved workflow, which takes `input.text` and whose output is `answerTo` of it. */
export function workflow(name: string, answerTo: (text: string) => string): Binding {
  return echoing(
    http('orchestrator'),
    async (connection, text, token) => {
      const body = await connection.post(`/api/v1/workflows/${name}/runs`, headersOf(token), { input: { text } });
      const { state, output } = JSON.parse(body) as { state: string; output: string };
      return [state, output];
    },
    answerTo,
  );
}

export function chunked(chunks: number): Binding {
  return scripted(stream, { chunks }, Array.from({ length: chunks }, (_, index) => `${index + 1},`).join(''));
}

export function sleeping(sleepMs: number): Binding {
  return scripted(send, { sleepMs, chunks: 1 }, '1,');
}

function scripted(call: typeof send, script: object, expected: string): Binding {
  return async (server) => {
    const connection = await http('probe')(server);
    return {
      work: async (token) => check(await call(connection, 'probe', { data: { script } }, token), expected),
      close: () => connection.close(),
    };
  };
}

async function send(connection: HttpConnection, agent: string, part: Part, token: string): Promise<Outcome> {
  const request = rpc('SendMessage', { message: messageOf(part) });
  const body = await connection.post(`/agents/${agent}`, headersOf(token), request);
  const { result } = JSON.parse(body) as { result?: { task: Task } };
  return result ? outcomeOf(result.task) : ['an error', body];
}

async function stream(connection: HttpConnection, agent: string, part: Part, token: string): Promise<Outcome> {
  const request = rpc('SendStreamingMessage', { message: messageOf(part) });
  let [state, text]: Outcome = [undefined, ''];
  const onEvent = ({ data }: { data: string }) => {
    const { result } = JSON.parse(data) as { result: StreamResponse };
    if ('task' in result) [state, text] = outcomeOf(result.task);
    if ('statusUpdate' in result) state = result.statusUpdate.status.state;
    if ('artifactUpdate' in result) text += textOf([result.artifactUpdate.artifact]);
  };
  createParser({ onEvent }).feed(await connection.post(`/agents/${agent}`, headersOf(token), request));
  return [state, text];
}
